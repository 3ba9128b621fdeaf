// Chooses the few schedules that together serve all sizes of a problem well.
#pragma once

#include "plan/schedule.h"

namespace wgemm {

/// Returns the most useful first, with no shaders written. Throws if none can run the problem.
std::vector<Schedule> selectSchedules(const std::vector<Candidate>& candidates,
                                      const MappedNests& largest, const Target& target);

}  // namespace wgemm

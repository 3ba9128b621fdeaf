// Chooses the few schedules that together serve all sizes of a problem well.
#pragma once

#include "plan/schedule.h"

namespace wgemm {

struct Wishes {
  std::vector<ProblemShape> samples;  ///< The sizes to serve, in the canonical mapping.
  /// With it, the schedules keep within that many shaders, and each must earn its own. Without, the
  /// caller drops the last ones if there are too many.
  std::optional<std::size_t> mostShaders;
};

/// Returns the most useful first, with no shaders written. Throws if none can run the problem.
std::vector<Schedule> selectSchedules(const std::vector<Candidate>& candidates,
                                      const MappedNests& largest, const Wishes& wishes,
                                      const Target& target);

}  // namespace wgemm

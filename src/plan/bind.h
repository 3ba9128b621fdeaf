// What each bind decides: which of a problem's schedules runs it at the actual sizes.
#pragma once

#include "plan/schedule.h"

namespace wgemm {

/// Takes the tuned schedule, or else the cheapest, that can bind the operands within `scratch`. If
/// none fits, it returns the preferred stage, so that the caller can report the scratch that it
/// needs.
Stage bestStage(std::span<const Schedule> schedules, const MappedNests& actual,
                const StoredTensor& out, const Operands<std::int64_t>& bufferBytes, Scratch scratch,
                const Target& target);

/// Returns the scratch with which that succeeds at every size up to `largest`, wherever the
/// operands lie.
std::int64_t leastScratch(std::span<const Schedule> schedules, const MappedNests& largest,
                          const Target& target);

}  // namespace wgemm

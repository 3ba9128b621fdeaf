// What each bind decides: which of a problem's schedules runs it at the actual sizes.
#pragma once

#include "plan/schedule.h"

namespace wgemm {

/// The buffers of a bind.
struct BufferRoom {
  Operands<std::int64_t> bytes;
  Parts parts{};
  Scratch scratch{};
  Reach reach = Reach::operand;
  /// More scratch than this saves cuts, and never changes the kernel.
  std::int64_t usefulScratch = kSaturated;
};

/// Takes the tuned schedule, or else the cheapest, that can bind the operands within the scratch.
/// If none fits, it returns the preferred stage, so that the caller can report the scratch that it
/// needs.
Stage bestStage(std::span<const Schedule> schedules, const MappedNests& actual,
                const StoredTensor& out, const BufferRoom& room, const Target& target);

/// Returns the scratch that the preferred schedule's split-K takes at a sample of the sizes,
/// and at those up to twice as large if they are split as finely.
std::int64_t splitScratch(std::span<const Schedule> schedules, const MappedNests& largest,
                          const ProblemShape& sample, const Target& target);

/// Returns the scratch with which `bestStage` succeeds at every size up to `largest`, wherever the
/// operands lie.
std::int64_t leastScratch(std::span<const Schedule> schedules, const MappedNests& largest,
                          const Target& target);

}  // namespace wgemm

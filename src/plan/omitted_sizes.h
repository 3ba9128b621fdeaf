// Chooses the sizes and strides that a caller has left out of a query such as `explain`.
#pragma once

#include "plan/operation.h"

namespace wgemm {

/// Takes each omitted size and stride at its declared bound, or lower if the bounds cannot all be
/// reached at once: if an operand would outgrow every buffer, or the output overlap itself.
/// Throws if no choice helps. Only the shapes and strides of `sizes` are read.
Lowered lowerAtLargestValid(const Operation& operation, const Operands<Placement>& sizes,
                            const Limits& limits);

/// Takes each varying size and stride at its least that is not 0, whatever `operands` says of it.
Lowered lowerAtSmallest(const Operation& operation, const Operands<Placement>& operands);

/// Returns the size of each buffer, and moves the inputs that share the output's to after it.
Operands<std::int64_t> layOutBuffers(Lowered& lowered, const Limits& limits);

}  // namespace wgemm

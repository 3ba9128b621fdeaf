// Chooses the sizes and strides that a caller has left out of a query such as `explain`.
#pragma once

#include "problem/lower.h"

namespace wgemm {

/// Takes each omitted size and stride at its declared bound, or lower if the bounds cannot all be
/// reached at once: if an operand would outgrow every buffer, or the output overlap itself.
/// Throws if no choice helps. Only the shapes and strides of `sizes` are read.
Lowered lowerAtLargestValid(const Problem& problem, const Operands<Placement>& sizes,
                            const Limits& limits);

/// The size of each operand's buffer. Inputs that share the output's are moved to after the output.
Operands<std::int64_t> layOutBuffers(Lowered& lowered, const Limits& limits);

}  // namespace wgemm

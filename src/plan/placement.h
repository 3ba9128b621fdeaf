// Checks the buffers of a bind, so that nothing wrong reaches WebGPU.
#pragma once

#include "plan/operation.h"
#include "wgemm/plan.h"

namespace wgemm {

/// Keeps only the shapes and strides.
Operands<Placement> sizesOnly(const Operands<Placement>& placements);

/// Returns the bytes that each operand, or its largest part, needs from its offset on, in whole
/// words. Throws if no buffer could hold one, or if the output's strides make it overlap itself.
Operands<std::int64_t> neededBytes(const Lowered& lowered, const Limits& limits);

/// Checks one operand's usage, offset and size. Only an empty one may lack a buffer.
void checkPlacement(Slot slot, const Placement& placement, std::int64_t bytes,
                    std::int64_t alignment);

/// Checks every operand but the scratch, and which of them share the output's buffer.
void checkPlacements(const Lowered& lowered, const Operands<Placement>& placements,
                     std::int64_t packing);

void checkScratch(const Operands<Placement>& placements, std::int64_t bytes);

/// Throws if an operand that the problem lacks has a shape or strides.
void checkNoStraySizes(const Lowered& lowered, const Operands<Placement>& placements);

}  // namespace wgemm

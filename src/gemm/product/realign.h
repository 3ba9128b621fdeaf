// Operands whose rows do not start on 16 bytes load several times more slowly. Where each element
// is loaded many times, it pays to copy them into scratch first, with padded rows. NCHW
// images are copied to NHWC for the same reason, and their filter to match.
#pragma once

#include "gemm/product/operands.h"
#include "problem/loop_nest.h"

namespace wgemm {

/// Whether a or b is of a kind that can be copied, and would load faster for it.
bool isMisaligned(const LoopNest& plain, Operand operand);
/// Asks that of both, for a product as it is lowered.
bool hasMisalignedOperand(LoopNest lowered);

/// Points the misaligned operands at temporaries that are to hold their copies.
void realign(LoopNest& plain);

/// Returns the copy that makes one operand of `realigned`, as a product with no b.
LoopNest realigningCopy(const LoopNest& plain, const LoopNest& realigned, Operand operand);

}  // namespace wgemm

// Operands whose lines do not start on 16 bytes load several times more slowly. Where each element
// is loaded many times, it pays to copy them into scratch first, with padded lines.
#pragma once

#include "problem/product.h"

namespace wgemm {

/// Whether a or b is of a kind that can be copied, and would load faster for it.
bool isMisaligned(const Product& plain, Slot role);

/// Points the misaligned operands at their copies, from offset 0 of the scratch.
void realign(Product& plain);

inline bool isRealigned(const Product& product, Slot role) {
  return product[role].buffer == Slot::scratch;
}

/// The copy that makes one operand of `realigned`, as a product with no b.
Product realigningCopy(const Product& plain, const Product& realigned, Slot role);

}  // namespace wgemm

#include "problem/product.h"

namespace wgemm {

Size Product::batch() const {
  Size total = 1;
  for (std::size_t axis = 0; axis < batchRank(); ++axis) total = total * extents[axis];
  return total;
}

bool Product::fitsF16(Slot role) const {
  if (precision.f16Inputs) return true;
  if (!isQuantized(role)) return (*this)[role].bits == 16;
  const bool wideZeroPoints = has(Slot::zeroPoints) && (*this)[Slot::zeroPoints].bits == 32;
  return (*this)[Slot::scales].bits == 16 && !wideZeroPoints;
}

}  // namespace wgemm

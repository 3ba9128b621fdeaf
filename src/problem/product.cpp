#include "problem/product.h"

namespace wgemm {

Size Product::batch() const {
  Size total = 1;
  for (std::size_t axis = 0; axis < batchRank(); ++axis) total = total * extents[axis];
  return total;
}

bool Product::fitsF16(Slot role) const {
  if (precision.f16Inputs) return true;
  const auto fits = [&](Slot part) { return !has(part) || (*this)[part].format->fitsF16; };
  return fits(role) && (!isQuantized(role) || (fits(Slot::scales) && fits(Slot::zeroPoints)));
}

}  // namespace wgemm

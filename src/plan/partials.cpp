#include "plan/partials.h"

#include <algorithm>

namespace wgemm {
namespace {

void dropEpilogue(Product& product) {
  product.set(Slot::bias, std::nullopt);
  product.set(Slot::addend, std::nullopt);
  product.finish = {};
}

/// With the output in scratch, the inputs from its buffer are only read, and can be bound apart.
void redirectOutput(Product& product, View scratch) {
  for (const Slot role : kRoles) {
    if (product.has(role)) product[role].sharesOutputBuffer = false;
  }
  product.set(Slot::out, std::move(scratch));
}

}  // namespace

View partialsOf(const Product& piece, std::int64_t scratchOffset) {
  View partials;
  partials.offset = Size::varying(scratchOffset / 4, 4);
  partials.buffer = Slot::scratch;
  partials.padding = 4;
  partials.strides.resize(piece.extents.size());
  partials.strides[piece.nAxis()] = 1;
  const std::int64_t width = roundUp(piece.n().value, 4);
  Size stride = piece.n().fixed() ? Size(width) : Size::varying(width, 4);
  for (std::size_t axis = piece.nAxis(); axis-- > 0;) {
    partials.strides[axis] = stride;
    stride = stride * piece.extents[axis];
  }
  partials.strides[piece.kAxis()] = stride;
  return partials;
}

Product intoPartials(Product piece, View partials, std::int64_t first, const Size& slices,
                     int step) {
  const std::int64_t k = std::max<std::int64_t>(piece.k().value, 1);
  const std::int64_t sliceK = roundUp(ceilDiv(k, slices.value), step);
  const std::int64_t count = ceilDiv(k, sliceK);
  const bool fixed = slices.fixed() && piece.k().fixed();
  piece.slices = fixed ? Size(count) : Size::varying(count);
  piece.sliceK = fixed ? Size(sliceK) : Size::varying(sliceK);

  partials.offset.value += first * partials.strides[piece.kAxis()].value;
  dropEpilogue(piece);
  redirectOutput(piece, std::move(partials));
  return piece;
}

Product fromPartials(Product piece, const View& partials, const Size& slices) {
  for (const Slot role : {Slot::b, Slot::scales, Slot::zeroPoints}) piece.set(role, std::nullopt);
  piece.window.reset();
  piece.set(Slot::a, partials);
  piece.extents.back() = slices;
  return piece;
}

Product finishInPlace(Product combine) {
  View first = combine[Slot::a];
  first.strides.back() = 0;
  redirectOutput(combine, std::move(first));
  combine[Slot::a].sharesOutputBuffer = true;
  return combine;
}

Product storeFinished(Product combine) {
  dropEpilogue(combine);
  combine.extents.back() = 1;
  return combine;
}

}  // namespace wgemm

#include "kernels/split_k.h"

namespace wgemm {

View partialSumsOf(const LoopNest& nest, std::int64_t extraQuads) {
  View sums = temporaryView("partial sums", formatOf(DType::f32), Sizes(nest.extents.size()));
  sums.padding = 4;
  sums.innerSpan = 1 + 4 * extraQuads;
  sums.strides[nest.nAxis()] = 1;
  Size stride = sizeLike(nest.n(), roundUp(nest.n().value, 4) + 4 * extraQuads, 4);
  for (std::size_t axis = nest.nAxis(); axis-- > 0;) {
    sums.strides[axis] = stride;
    stride = stride * nest.extents[axis];
  }
  sums.strides[nest.kAxis()] = stride;
  return sums;
}

void writePartialSums(LoopNest& nest, View sums, const Piece& piece, Size& written) {
  const std::int64_t k = std::max<std::int64_t>(nest.k().value, 1);
  const std::int64_t sliceK = roundUp(ceilDiv(k, piece.slices.value), piece.step);
  const Size& source = piece.slices.fixed() ? nest.k() : piece.slices;
  nest.slices = sizeLike(source, ceilDiv(k, sliceK));
  nest.sliceK = sizeLike(source, sliceK, piece.step);
  sums.offset.value += written.value * sums.strides[nest.kAxis()].value;
  nest.set(kOut, std::move(sums));
  written = sizeLike(nest.slices, written.value + nest.slices.value);
}

std::int64_t partialSumBytes(const LoopNest& nest, const Shape& extents, int slices,
                             std::int64_t extraQuads) {
  std::int64_t bytes =
      saturatingProduct(ceilDiv(std::max<std::int64_t>(nest.k().value, 1), extents.back()),
                        std::min<std::int64_t>(slices, extents.back()) * 4);
  for (std::size_t axis = 0; axis < nest.nAxis(); ++axis)
    bytes = saturatingProduct(bytes, extents[axis]);
  return saturatingProduct(bytes, roundUp(extents[nest.nAxis()], 4) + 4 * extraQuads);
}

}  // namespace wgemm

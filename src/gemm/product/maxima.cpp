#include "gemm/product/maxima.h"

#include "gemm/product/epilogue.h"
#include "gemm/product/mappings.h"
#include "problem/length.h"

namespace wgemm {
namespace {

/// Whether a step along the axis leads to other lines of the factor.
bool changesLines(const LoopNest& product, Operand factor, std::size_t axis) {
  if (axis >= product.mAxis()) return axis == product.outerAxis(factor);
  if (!product[factor].strides[axis].is(0)) return true;
  if (product.isImage(factor) && !product.im2col->pixel.strides[axis].is(0)) return true;
  return product.phases() != nullptr && !product.phases()->phase.strides[axis].is(0);
}

}  // namespace

bool suitsHalves(const LoopNest& lowered) {
  return !lowered.isQuantized(kB) && !sumsIntegers(lowered) &&
         !(lowered.fitsF16(kA) && lowered.fitsF16(kB));
}

View temporaryMaxima(const LoopNest& product, Operand factor) {
  View maxima = temporaryView(factor == kA ? "maxima of a" : "maxima of b", formatOf(DType::f32),
                              Sizes(product.extents.size()));
  Size stride = 1;
  for (std::size_t axis = product.kAxis(); axis-- > 0;) {
    if (!changesLines(product, factor, axis)) continue;
    maxima.strides[axis] = stride;
    stride = stride * product.extents[axis];
  }
  return maxima;
}

std::int64_t maximaBytes(const LoopNest& product, Operand factor, const Shape& extents) {
  std::int64_t bytes = 4;
  for (std::size_t axis = 0; axis < product.kAxis(); ++axis) {
    if (changesLines(product, factor, axis)) bytes = saturatingProduct(bytes, extents[axis]);
  }
  return bytes;
}

LoopNest maximaPass(LoopNest product, Operand factor, View maxima) {
  const std::optional<std::size_t> length = lengthAxis(product);
  for (std::size_t axis = 0; axis < product.kAxis(); ++axis) {
    if (changesLines(product, factor, axis)) continue;
    product.extents[axis] = 1;
    if (length == axis) dropLength(product);
  }
  for (const Operand operand : {factor == kA ? kB : kA, kAMaxima, kBMaxima, kBHalves})
    product.erase(operand);
  if (!product.isImage(factor) && !product.isPhaseFilter(factor)) product.im2col.reset();
  if (!product.isActivated(factor)) product.inputActivation.reset();
  dropEpilogue(product);
  product.slices = 1;
  product.sliceK.reset();
  product.set(kOut, std::move(maxima));
  return product;
}

View packedMaxima(const LoopNest& lowered) {
  return inSection(temporaryMaxima(lowered, kB), lowered[kB], kMaximaSection);
}

View packedHalves(const LoopNest& lowered) {
  View halves = inSection(temporaryMaxima(lowered, kB), lowered[kB], kHalvesSection);
  halves.format = &formatOf(DType::f16);
  halves.offset = halves.offset * 2;
  for (Size& stride : halves.strides) stride = stride * lowered.k() * 2;
  // A line has 2k halves, of which a stride of 1 passes k - 1. The span covers the rest.
  halves.strides.back() = 1;
  halves.innerSpan = lowered.k().value + 1;
  return halves;
}

LoopNest sectionPass(LoopNest lowered, Section section) {
  dropLength(lowered);
  LoopNest pass = maximaPass(lowered, kB, packedMaxima(lowered));
  if (section == kHalvesSection) {
    pass.set(kBMaxima, pass[kOut]);
    View& words = pass[kOut] = inSection(pass[kOut], lowered[kB], section);
    for (Size& stride : words.strides) stride = stride * pass.k();
    words.innerSpan = pass.k();
  }
  // Problems share packed weights only if these nests are equal, whatever the rank of their a.
  clearUnitStrides(pass);
  dropUnitBatchAxes(pass);
  return pass;
}

}  // namespace wgemm

// The passes of a product. Most products take one. With split-K, the kernel writes the partial sums
// of each slice of k, and a second pass adds them up in a fixed order and applies the epilogue.
// That needs no float atomics, so the same inputs always give the same bits.
#include "gemm/kernels/gemm_kernel.h"
#include "gemm/product/realign.h"
#include "problem/length.h"

namespace wgemm {
namespace {

void addRealigningCopies(const MappedNests& whole, Passes& passes) {
  const LoopNest& realigned = whole[kRealigned];
  if (realigned.k().value == 0) return;
  for (const auto& [operand, label] : {std::pair(kA, "realign a"), std::pair(kB, "realign b")}) {
    if (!realigned[operand].isTemporary()) continue;
    passes.push_back({combineKernel().get(), label,
                      realigningCopy(whole[kPlain], realigned, operand), Pass::When::once});
  }
}

/// Returns a temporary of f32 for the outputs of `product`, with one dense set for each slice.
View partialSumsOf(const LoopNest& product) {
  View sums = temporaryView("partial sums", formatOf(DType::f32), Sizes(product.extents.size()));
  sums.padding = 4;
  sums.strides[product.nAxis()] = 1;
  Size stride = sizeLike(product.n(), roundUp(product.n().value, 4), 4);
  for (std::size_t axis = product.nAxis(); axis-- > 0;) {
    sums.strides[axis] = stride;
    stride = stride * product.extents[axis];
  }
  sums.strides[product.kAxis()] = stride;
  return sums;
}

/// Splits k into up to `slices` multiples of `step`, which write `sums` from the slice `first` on.
void writePartialSums(LoopNest& product, View sums, std::int64_t first, const Size& slices,
                      int step) {
  const std::int64_t k = std::max<std::int64_t>(product.k().value, 1);
  const std::int64_t sliceK = roundUp(ceilDiv(k, slices.value), step);
  const Size& source = slices.fixed() ? product.k() : slices;
  product.slices = sizeLike(source, ceilDiv(k, sliceK));
  product.sliceK = sizeLike(source, sliceK, step);
  sums.offset.value += first * sums.strides[product.kAxis()].value;
  dropEpilogue(product);
  product.set(kOut, std::move(sums));
}

/// Returns the nest that adds up `sums` into the output of `product`, with its k still to be set.
LoopNest reductionOf(LoopNest product, const View& sums) {
  for (const Operand operand : {kB, kScales, kZeroPoints}) product.erase(operand);
  product.im2col.reset();
  if (lengthAxis(product) == product.kAxis()) dropLength(product);
  product.set(kA, sums);
  return product;
}

/// A bias or an addend may be in the output's buffer and too far off to share a binding with it.
/// Then one pass applies the epilogue within the temporary, and another stores the result.
void addTwoStepReduction(const LoopNest& reduction, Passes& passes) {
  LoopNest inPlace = reduction;
  inPlace.set(kOut, reduction[kA]);
  inPlace[kOut].strides.back() = 0;
  LoopNest store = reduction;
  dropEpilogue(store);
  store.extents.back() = 1;
  const Kernel* combine = combineKernel().get();
  passes.push_back({combine, "finish sums in scratch", std::move(inPlace), Pass::When::fallback});
  passes.push_back({combine, "store finished sums", std::move(store), Pass::When::fallback});
}

}  // namespace

Passes GemmKernel::passes(Piece piece, const Target& target) const {
  Passes passes;
  passes.reserve(piece.alongK.size() + (piece.slices.is(0) ? 0 : 1));
  if (&mapping() == &kRealigned) addRealigningCopies(*piece.whole, passes);
  LoopNest& first = piece.alongK.front();
  if (piece.slices.is(0)) {
    passes.push_back({this, first.im2col ? "on image patches" : "", std::move(first)});
    return passes;
  }

  const std::string_view label =
      first.im2col ? "on image patches into partial sums" : "into partial sums";
  const View sums = partialSumsOf(first);
  LoopNest reduction = reductionOf(first, sums);
  Size& slices = reduction.extents.back();
  slices = 0;
  for (LoopNest& product : piece.alongK) {
    writePartialSums(product, sums, slices.value, piece.slices, piece.step);
    slices = sizeLike(product.slices, slices.value + product.slices.value);
    passes.push_back({this, label, std::move(product)});
  }
  passes.push_back({combineKernel().get(), "add up partial sums", std::move(reduction)});
  if (mayLieApart(passes.back().nest, target.caps.limits))
    addTwoStepReduction(passes.back().nest, passes);
  return passes;
}

std::int64_t GemmKernel::pieceScratch(const LoopNest& product, const Shape& extents,
                                      int slices) const {
  std::int64_t bytes =
      saturatingProduct(ceilDiv(std::max<std::int64_t>(product.k().value, 1), extents.back()),
                        std::min<std::int64_t>(slices, extents.back()) * 4);
  for (std::size_t axis = 0; axis < product.kAxis(); ++axis) {
    bytes = saturatingProduct(bytes, roundUp(extents[axis], axis == product.nAxis() ? 4 : 1));
  }
  return bytes;
}

}  // namespace wgemm

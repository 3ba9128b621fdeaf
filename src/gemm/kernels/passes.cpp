// The passes of a product. Most products take one. With split-K, the kernel writes the partial sums
// of each slice of k, and a second pass adds them up in a fixed order and applies the epilogue.
// That needs no float atomics, so the same inputs always give the same bits.
#include "gemm/kernels/gemm_kernel.h"
#include "gemm/product/realign.h"
#include "kernels/split_k.h"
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

/// Returns the nest that adds up `sums` into the output of `product`, with its k still to be set.
LoopNest reductionOf(LoopNest product, const View& sums) {
  for (const Operand operand : {kB, kScales, kZeroPoints, kAZero, kBZero}) product.erase(operand);
  product.im2col.reset();
  if (lengthAxis(product) == product.kAxis()) dropLength(product);
  product.set(kA, sums);
  return product;
}

/// A bias or an addend may be in the output's buffer and too far off to share a binding with it.
/// Then one pass applies the epilogue within the temporary, and another stores the result.
void addTwoStepReduction(const LoopNest& reduction, Passes& passes) {
  LoopNest inPlace = reduction;
  LoopNest store = reduction;
  dropEpilogue(store);
  store.extents.back() = 1;
  View& finished = store[kA];
  finished.format = &formatOf(DType::f32);
  finished.strides.back() = 0;
  if (isGated(reduction)) {
    // Each result takes the place of its gate.
    finished.strides[store.nAxis()] = 2;
    store.extents[store.nAxis()] = sizeLike(reduction.n(), reduction.n().value / 2);
    store[kOut].pairStride.reset();
  }
  inPlace.set(kOut, finished);
  inPlace[kOut].pairStride = reduction[kOut].pairStride;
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
  View sums = partialSumsOf(first, 0);
  if (sumsIntegers(first)) sums.format = &formatOf(DType::i32);
  LoopNest reduction = reductionOf(first, sums);
  Size& slices = reduction.extents.back();
  slices = 0;
  for (LoopNest& product : piece.alongK) {
    writePartialSums(product, sums, piece, slices);
    dropEpilogue(product);
    passes.push_back({this, label, std::move(product)});
  }
  passes.push_back({combineKernel().get(), "add up partial sums", std::move(reduction)});
  if (mayLieApart(passes.back().nest, target.caps.limits))
    addTwoStepReduction(passes.back().nest, passes);
  return passes;
}

std::int64_t GemmKernel::pieceScratch(const LoopNest& product, const Shape& extents,
                                      int slices) const {
  return partialSumBytes(product, extents, slices, 0);
}

}  // namespace wgemm

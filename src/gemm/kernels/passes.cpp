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
  for (const Operand operand :
       {kB, kScales, kZeroPoints, kAZero, kBZero, kAMaxima, kBMaxima, kBHalves})
    product.erase(operand);
  product.inputActivation.reset();
  if (product.phases() != nullptr) {
    // The pixels still say where the outputs lie, but no operand is an image or a filter now.
    product.im2col->operand = product.im2col->phases->filter = kB;
  } else {
    product.im2col.reset();
  }
  if (lengthAxis(product) == product.kAxis()) dropLength(product);
  product.set(kA, sums);
  return product;
}

/// The reduction in steps, for an epilogue whose operands cannot all be bound beside the output.
/// They may be too many, or lie in its buffer and too far off to share its binding. The epilogue is
/// applied within the temporary, and a last pass stores the result.
void addStepwiseReduction(const LoopNest& reduction, Pass::When when, Passes& passes) {
  LoopNest store = reduction;
  dropEpilogue(store);
  store.extents.back() = 1;
  View finished = store[kA];
  finished.format = &formatOf(DType::f32);
  finished.strides.back() = 0;
  if (isGated(reduction)) {
    // Each result takes the place of its gate.
    finished.strides[store.nAxis()] = 2;
    store.extents[store.nAxis()] = sizeLike(reduction.n(), reduction.n().value / 2);
    store[kOut].pairStride.reset();
  }
  store.set(kA, finished);

  LoopNest activate = reduction;
  activate.set(kOut, finished);
  activate[kOut].pairStride = reduction[kOut].pairStride;
  LoopNest multiply = store;
  multiply.set(kOut, finished);
  for (const Operand operand : {kMultiplier, kResidual}) {
    if (!reduction.has(operand)) continue;
    activate.erase(operand);
    multiply.set(operand, reduction[operand]);
    multiply[operand].pairStride.reset();
  }

  const Kernel* combine = combineKernel().get();
  passes.push_back({combine, "finish sums in scratch", std::move(activate), when});
  if (multiply.has(kMultiplier) || multiply.has(kResidual))
    passes.push_back({combine, "multiply and add in scratch", std::move(multiply), when});
  passes.push_back({combine, "store finished sums", std::move(store), when});
}

void addReduction(const LoopNest& reduction, const Limits& limits, Passes& passes) {
  if (reduction.storageBindings() > mostBindings(limits)) {
    addStepwiseReduction(reduction, Pass::When::eachPiece, passes);
    return;
  }
  passes.push_back({combineKernel().get(), "add up partial sums", reduction});
  if (mayLieApart(reduction, limits)) addStepwiseReduction(reduction, Pass::When::fallback, passes);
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
  addReduction(reduction, target.caps.limits, passes);
  return passes;
}

std::int64_t GemmKernel::pieceScratch(const LoopNest& product, const Shape& extents,
                                      int slices) const {
  return partialSumBytes(product, extents, slices, 0);
}

}  // namespace wgemm

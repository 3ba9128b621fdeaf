// NumPy's matmul as a product.
#include <algorithm>
#include <numeric>

#include "gemm/lowering/lower.h"
#include "support/names.h"

namespace wgemm {
namespace {

using Axis = Resolver::Axis;

/// All operands but the scales and zero points of quantized weights.
constexpr std::array kStrided{kA,          kB,        kBias,   kAddend,       kAZero,
                              kBZero,      kAScale,   kBScale, kChannelScale, kSlopes,
                              kMultiplier, kResidual, kOut};

/// Which axes of a or b play which part. A vector has no outer axis.
struct Factor {
  Axis outer, k;
  std::size_t batchRank = 0;
};

Factor factorOf(const Resolver& resolver, Slot slot, bool kIsLast) {
  const std::size_t rank = resolver.rank(slot);
  if (rank == 0) failInvalid("{}; expected at least one axis", resolver.describe(slot));
  if (rank == 1) return {.outer = {}, .k = {slot, 0}};
  return {.outer = {slot, rank - (kIsLast ? 2 : 1)},
          .k = {slot, rank - (kIsLast ? 1 : 2)},
          .batchRank = rank - 2};
}

Factor quantizedFactor(const Matmul& matmul, const Resolver& resolver) {
  if (matmul.transB || matmul.constantB) {
    failInvalid(
        "{} is set with a quantization; expected neither transB nor constantB, as the codes "
        "have one layout and are read as they are",
        matmul.transB ? "transB" : "constantB");
  }
  if (resolver.rank(Slot::b) < 2) {
    failInvalid("{}; expected [N, blocks, bytes a block]", resolver.describe(Slot::b));
  }
  for (const auto& [slot, rank] : {std::pair(Slot::b, 3U), std::pair(Slot::scales, 2U)}) {
    if (resolver.rank(slot) <= rank) continue;
    failInvalid(
        "{}; expected at most {} axes, as quantized weights have no batch axis: one matrix serves "
        "all of a's batch",
        resolver.describe(slot), rank);
  }
  return {.outer = {Slot::b, 0}, .k = {}};
}

Factor blockFactor(const Matmul& matmul, const Resolver& resolver) {
  if (matmul.transB)
    failInvalid("transB is set with a blockFormat; expected none, as blocks always run along K");
  if (resolver.rank(Slot::b) < 2)
    failInvalid("{}; expected [N, bytes a row]", resolver.describe(Slot::b));
  return factorOf(resolver, Slot::b, true);
}

/// Returns the axes of an integer product's zero point or scale, on each of the product's. It runs
/// along `outer`, which is m or n.
std::vector<Axis> axesAlong(Resolver& resolver, Slot slot, const LoopNest& product,
                            std::size_t outer) {
  std::vector<Axis> axes(product.extents.size());
  const std::size_t rank = resolver.rank(slot);
  for (std::size_t axis = 1; axis < product.kAxis(); ++axis) {
    if (rank > 1) axes[axis] = resolver.broadcastAxis(slot, product.kAxis() - axis);
  }
  if (rank == 1) axes[outer] = resolver.broadcastAxis(slot, 1);
  const bool isOfA = outer == product.mAxis();
  if (rank >= product.kAxis() || axes[isOfA ? product.nAxis() : product.mAxis()].position) {
    failInvalid("{}; expected one value, or {}", resolver.describe(slot),
                isOfA ? "[M], or [..., M, 1]" : "[N], or [..., 1, N]");
  }
  for (std::size_t axis = 1; axis < product.kAxis(); ++axis) {
    resolver.require(axis != outer ? "the batch"
                     : isOfA       ? "M"
                                   : "N",
                     axes[axis], product.extents[axis]);
  }
  return axes;
}

Packing packFactor(const StoredTensor& b, const Factor& factor) {
  std::vector<std::size_t> order(factor.batchRank);
  std::iota(order.begin(), order.end(), 0);
  if (factor.outer.position) order.push_back(*factor.outer.position);
  const bool kLast =
      packsAlongK(b.dtype) || !factor.outer.position || b.shape[*factor.outer.position].value < 4;
  order.insert(kLast ? order.end() : order.end() - 1, factor.k.position.value());
  return packWeights(b, order, 1);
}

}  // namespace

void lowerMatmul(const Matmul& matmul, Resolver& resolver, Lowered& lowered) {
  const Factor a = factorOf(resolver, Slot::a, !matmul.transA);
  const Factor b = matmul.quantization  ? quantizedFactor(matmul, resolver)
                   : matmul.blockFormat ? blockFactor(matmul, resolver)
                                        : factorOf(resolver, Slot::b, matmul.transB);
  const std::size_t batchRank = std::max(a.batchRank, b.batchRank);
  const std::size_t mAxis = batchRank + 1;  // After one spare batch axis, so that there is one.
  const std::size_t nAxis = mAxis + 1;
  const std::size_t kAxis = nAxis + 1;

  // For each operand, its axis on each of the product's.
  Operands<std::vector<Axis>> axes;
  for (const Operand operand : kStrided) {
    if (operand == kOut || resolver.has(operand.slot)) axes[operand.slot].resize(kAxis + 1);
  }
  for (std::size_t axis = 1; axis < mAxis; ++axis) {
    axes.a[axis] = resolver.broadcastAxis(Slot::a, mAxis - axis + 2);
    if (!matmul.quantization) axes.b[axis] = resolver.broadcastAxis(Slot::b, mAxis - axis + 2);
  }
  axes.a[mAxis] = a.outer;
  axes.a[kAxis] = a.k;
  axes.b[nAxis] = b.outer;
  if (!matmul.blockFormat) axes.b[kAxis] = b.k;

  LoopNest& product = lowered.nest;
  product.extents.resize(kAxis + 1);
  product.extents[kAxis] = resolver.unify("K", {a.k, axes.b[kAxis]});
  const std::size_t outRank = batchRank + (a.outer.position ? 1 : 0) + (b.outer.position ? 1 : 0);
  Sizes outShape;
  outShape.reserve(outRank);
  for (std::size_t axis = 0; axis < kAxis; ++axis) {
    const Size extent = resolver.unify("the batch, or to broadcast", {axes.a[axis], axes.b[axis]});
    product.extents[axis] = extent;
    const bool inOutput =
        axis < mAxis ? axis > 0 : (axis == mAxis ? a : b).outer.position.has_value();
    const bool isGatedAxis = axis == nAxis && matmul.gated != Gating::none;
    if (isGatedAxis) checkGatedColumns(resolver, b.outer, extent);
    if (!inOutput) continue;
    const Size outputs = isGatedAxis ? extent.value / 2 : extent;
    for (const Operand term : kElementTerms) {
      if (!resolver.has(term.slot)) continue;
      const bool hasGates = isGatedAxis && !followsGate(term);
      axes[term.slot][axis] = resolver.broadcastAxis(term.slot, outRank - outShape.size());
      resolver.require(hasGates ? "N" : "the output's size there", axes[term.slot][axis],
                       hasGates ? extent : outputs);
    }
    axes.out[axis] = {Slot::out, outShape.size()};
    outShape.push_back(outputs);
  }

  for (const Operand term : kChannelTerms) {
    const Axis own = channelAxisOf(resolver, term);
    if (!own.position) continue;
    // Against a vector the output's last axis is m, and a term of several values runs along that.
    const bool single = resolver.declared(term.slot).shape[*own.position] == Dim(1);
    const std::size_t axis = b.outer.position || single ? nAxis : mAxis;
    axes[term.slot][axis] = own;
    resolver.require(matmul.gated == Gating::none ? "the number of output columns" : "N", own,
                     product.extents[axis]);
  }
  for (const Operand operand : {kAZero, kAScale, kBZero, kBScale}) {
    if (!resolver.has(operand.slot)) continue;
    const bool isOfA = operand == kAZero || operand == kAScale;
    axes[operand.slot] = axesAlong(resolver, operand.slot, product, isOfA ? mAxis : nAxis);
  }
  resolveOutput(resolver, std::move(outShape));
  if (matmul.constantB) lowered.packing = packFactor(resolver.stored.b, b);

  for (const Operand operand : kStrided) {
    const Slot slot = operand.slot;
    if (axes[slot].empty()) continue;
    const bool packed = slot == Slot::b && lowered.packing;
    Sizes strides;
    strides.reserve(kAxis + 1);
    for (const Axis& axis : axes[slot]) {
      resolver.assignLoop(axis, strides.size());
      strides.push_back(packed && axis.position ? lowered.packing->strides[*axis.position]
                                                : resolver.stride(axis));
    }
    product.set(operand, resolver.view(slot, std::move(strides)));
  }
  if (matmul.quantization) lowerQuantized(*matmul.quantization, resolver, product);
  if (matmul.blockFormat) lowerBlocks(*matmul.blockFormat, resolver, product);
  if (matmul.gated != Gating::none) pairColumns(matmul.gated, product);
  if (matmul.rowsPerBuffer != 0) lowerParts(matmul, resolver.stored.b, product);
}

}  // namespace wgemm

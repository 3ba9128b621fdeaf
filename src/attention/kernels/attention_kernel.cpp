#include "attention/kernels/attention_kernel.h"

#include "kernels/split_k.h"

namespace wgemm {
namespace {

/// Each row of the partial sums ends in its largest logit and the total of its weights.
constexpr std::int64_t kSoftmaxQuads = 1;
constexpr int kFewRows = 16;
/// A causal mask makes the tiles of this many heads go together, the longest first. One head at a
/// time would leave the last one's long tiles to run alone; all at once would overflow the cache.
constexpr int kCausalHeadsAtOnce = 32;

LoopNest mergeOf(const LoopNest& nest, const View& sums) {
  LoopNest merge;
  merge.extents = nest.extents;
  merge.extents.back() = 0;
  merge.attributes = nest.attributes;
  merge.set(kSlices, sums);
  merge.set(kOut, nest[kOut]);
  return merge;
}

}  // namespace

MemoryUse AttentionKernel::memoryUse(const LoopNest& nest) const {
  const auto& attributes = AttentionAttributes::of(nest);
  const auto bytesOf = [&](Operand operand) { return nest[operand].format->bytesPerElement(); };
  const double headsPerColumn = attributes.headSize / static_cast<double>(nest.n().value);
  // The heads of a group find each other's keys in the cache.
  const double sharers = headsAlongM_ != 0 ? 1 : static_cast<double>(attributes.group);
  return {{{{.elementBytes = nest.has(kMask) ? bytesOf(kMask) : 0, .isBatched = false},
            {.elementBytes = (bytesOf(kKey) * headsPerColumn + bytesOf(kValue)) / sharers}}},
          bytesOf(kQuery) * headsPerColumn + bytesOf(kOut),
          storesPerQuad(nest)};
}

Passes AttentionKernel::passes(Piece piece, const Target& target) const {
  Passes passes;
  LoopNest& first = piece.alongK.front();
  if (piece.slices.is(0)) {
    passes.push_back({this, "attention", std::move(first)});
    return passes;
  }
  const bool hasFewRows = geometry(first, target).m <= kFewRows;
  const View sums = partialSumsOf(first, kSoftmaxQuads);
  LoopNest merge = mergeOf(first, sums);
  for (LoopNest& nest : piece.alongK) {
    writePartialSums(nest, sums, piece, merge.extents.back());
    passes.push_back({this, "attention into partial sums", std::move(nest)});
  }
  passes.push_back({&mergeKernel(hasFewRows), "merge attention's slices", std::move(merge)});
  return passes;
}

std::int64_t AttentionKernel::pieceScratch(const LoopNest& nest, const Shape& extents,
                                           int slices) const {
  return partialSumBytes(nest, extents, slices, kSoftmaxQuads);
}

void addSoftmax(ShaderBuilder& shader, const LoopNest& nest, int peak) {
  shader.flag("PLAIN_LOGITS", AttentionAttributes::of(nest).hasPlainLogits());
  shader.constant("PEAK", peak);
  shader.flag("WRITES_PARTS", nest[kOut].isTemporary());
  shader.addOutput(4);
  shader.include("attention/softmax");
  shader.include(nest.has(kSinks) ? "attention/sinks" : "attention/no_sinks");
  shader.include("attention/finish");
}

void addLogits(ShaderBuilder& shader, const LoopNest& nest) {
  const auto& attributes = AttentionAttributes::of(nest);
  shader.address = "address/head";
  shader.constant("HEAD_SIZE", attributes.headSize);
  shader.flag("HAS_LEFT_BOUND", attributes.left.has_value());
  shader.flag("HAS_RIGHT_BOUND", attributes.right.has_value());
  shader.flag("ALIGNS_ENDS", attributes.alignsEnds);
  shader.flag("HAS_SOFTCAP", attributes.softcap != 0);
  shader.constant("PLACES_AT_ONCE", attributes.right ? kCausalHeadsAtOnce : 1);
  shader.include("common/origin", "query");
  shader.include(nest.has(kKvLengths) ? "attention/lengths" : "attention/no_lengths");
  shader.include("attention/tiles");
  if (nest.has(kMask)) shader.planQuads(kMask, nest.kAxis());
  shader.include(nest.has(kMask) ? "attention/mask" : "attention/no_mask");
  shader.include("common/exponentials");
  shader.include("activation/tanh", "tanh");
  shader.include("attention/logits");
}

int flopsPerPoint(const LoopNest& nest) {
  const std::int64_t columns = nest.n().value;
  return static_cast<int>(ceilDiv(2 * (AttentionAttributes::of(nest).headSize + columns), columns));
}

double instructionsPerScore(const LoopNest& nest) {
  const auto& attributes = AttentionAttributes::of(nest);
  return 5 + (attributes.hasPlainLogits() ? 0 : 3) + (attributes.softcap != 0 ? 16 : 0) +
         (nest.has(kMask) ? 6 : 0);
}

int logitRegisters(const LoopNest& nest) {
  return (AttentionAttributes::of(nest).softcap != 0 ? 4 : 0) + (nest.has(kMask) ? 6 : 0);
}

}  // namespace wgemm

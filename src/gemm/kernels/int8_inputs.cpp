// Multiplies floats by quantized weights on the dot products of bytes. A first pass rounds a to
// blocks of signed bytes, which `Precision::int8Inputs` allows. The weights' codes stay as they
// are.
#include "gemm/kernels/dot_products.h"
#include "gemm/kernels/helper_kernel.h"
#include "kernels/budget.h"
#include "problem/length.h"

namespace wgemm {
namespace {

/// A block of int8_inputs/quantize has this many values, in this many words.
constexpr int kInt8Block = 32, kInt8BlockWords = 12;
constexpr Format kInt8Blocks{"int8 blocks", 1, 4, Scales::none, "int8_inputs/load", nullptr, false};

/// Writes one block for each slice of k, and takes the block's words for its n.
class QuantizeRows final : public HelperKernel {
 public:
  QuantizeRows() : HelperKernel("quantize") {}

  [[nodiscard]] Geometry geometry(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return {.n = kInt8BlockWords, .threads = kThreads, .perThread = true, .flopsPerPoint = 1};
  }
  [[nodiscard]] int liveRegisters(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + kInt8Block + kInt8BlockWords;
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& /*target*/) const override {
    shader.constant("THREADS", kThreads);
    shader.addLoader(kA, chooseLoader(nest, kA, {.leastRun = kInt8Block, .mustRunAlongK = true}));
    shader.addOutput(4);
    shader.include("int8_inputs/quantize");
  }

 private:
  static constexpr int kThreads = 128;
};

/// Returns the temporary that holds a's blocks. An axis that a does not depend on takes no room.
View blocksOf(const LoopNest& product) {
  View blocks = temporaryView("int8 inputs", kInt8Blocks, Sizes(product.extents.size()));
  blocks.kBlock = kInt8Block;
  blocks.innerSpan = blocks.strides[product.kAxis()] = kInt8BlockWords;
  Size stride = ceilDiv(product.k().value, kInt8Block) * kInt8BlockWords;
  for (std::size_t axis = product.nAxis(); axis-- > 0;) {
    if (product[kA].strides[axis].is(0)) continue;
    blocks.strides[axis] = stride;
    stride = stride * product.extents[axis];
  }
  return blocks;
}

LoopNest quantizingOf(LoopNest nest, View blocks) {
  const std::optional<std::size_t> length = lengthAxis(nest);
  if (length && nest[kA].strides[*length].is(0)) dropLength(nest);
  for (const Operand operand : {kB, kScales, kZeroPoints}) nest.erase(operand);
  dropEpilogue(nest);
  for (std::size_t axis = 0; axis < nest.nAxis(); ++axis) {
    if (nest[kA].strides[axis].is(0)) nest.extents[axis] = 1;
  }
  nest.extents[nest.nAxis()] = kInt8BlockWords;
  nest.slices = ceilDiv(nest.k().value, kInt8Block);
  nest.sliceK = kInt8Block;
  blocks.kBlock = 1;
  blocks.innerSpan = blocks.strides[nest.nAxis()] = 1;
  nest.set(kOut, std::move(blocks));
  return nest;
}

class Int8Inputs final : public DotTiled {
 public:
  using DotTiled::DotTiled;

  [[nodiscard]] std::string_view family() const override { return kInt8Inputs.name; }
  /// Split-K would have to read the blocks through the writable binding of its partial sums.
  [[nodiscard]] bool splitsK() const override { return false; }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& target) const override {
    if (!product.isQuantized(kB)) return "the output is a single column, or column-major";
    return DotTiled::whyUnsupported(product, target);
  }

  [[nodiscard]] Geometry geometry(const LoopNest& product, const Target& target) const override {
    Geometry geometry = DotTiled::geometry(product, target);
    geometry.workgroupBytes += paddedLines() * tile()[2] / group(product) * 8;
    return geometry;
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product, const Target& target) const override {
    OpCounts counts = DotTiled::opCounts(product, target);
    const double groups = 1.0 * tile()[2] / group(product);
    counts.registers += (group(product) / 4 - 1) * block()[1];
    // The conversion and the scaling run beside the dot products, on other pipes.
    counts.instructions += groups * (tile()[0] * tile()[1] + threads() * (block()[0] + block()[1]));
    return counts;
  }

  [[nodiscard]] MemoryUse memoryUse(const LoopNest& product) const override {
    MemoryUse use = DotTiled::memoryUse(product);
    use.inputs[0].elementBytes = 4.0 * kInt8BlockWords / kInt8Block;
    use.streamedBytes[0] = product[kA].format->bytesPerElement() + use.inputs[0].elementBytes;
    return use;
  }

  [[nodiscard]] int liveRegisters(const LoopNest& product,
                                  const Target& /*target*/) const override {
    const int ofLine = group(product) / 4 + 2;
    return kBaseRegisters + (block()[0] + 1) * block()[1] + ofLine * (block()[1] + 2) +
           staging(product).liveRegisters(product);
  }

  [[nodiscard]] Passes passes(Piece piece, const Target& /*target*/) const override {
    static const QuantizeRows kQuantize;
    LoopNest& product = piece.alongK.front();
    View blocks = blocksOf(product);
    Passes passes;
    passes.push_back({&kQuantize, "round a to 8 bits", quantizingOf(product, blocks)});
    product.set(kA, std::move(blocks));
    product.inputActivation.reset();
    passes.push_back({this, "", std::move(product)});
    return passes;
  }

  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& product, const Shape& extents,
                                          int /*slices*/) const override {
    std::int64_t bytes = ceilDiv(product.k().value, kInt8Block) * kInt8BlockWords * 4;
    for (std::size_t axis = 0; axis < product.nAxis(); ++axis) {
      if (!product[kA].strides[axis].is(0)) bytes = saturatingProduct(bytes, extents[axis]);
    }
    return bytes;
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& /*target*/) const override {
    shader.constant("GROUP", group(product));
    writeMainloop(shader, product, "int8_inputs/put", "int8_inputs/tiled_block");
  }

 private:
  /// Returns how many steps of k share a scale in both operands.
  static int group(const LoopNest& product) {
    const int run = chooseLoader(product, kB, {.codesRun = kInt8Block}).run;
    return static_cast<int>(std::min<std::int64_t>(product.scaleBlock(kB), run));
  }

  [[nodiscard]] Staging staging(const LoopNest& product) const override {
    constexpr double kBytes = 4.0 * kInt8BlockWords / kInt8Block;
    const Loader blocks{.kind = Loader::Kind::contiguous,
                        .run = kInt8Block,
                        .word = Word::vec4,
                        .instructions = 0.5,
                        .bytes = kBytes,
                        .pitch = kBytes,
                        .reads = 3,
                        .registers = kBytes / 4};
    return {product, tile(), threads(), blocks,
            chooseLoader(product, kB, {.codesRun = kInt8Block})};
  }
};

std::string whyNoInt8Inputs(const LoopNest& lowered, const Target& /*target*/) {
  if (!lowered.isQuantized(kB)) return "it is for quantized weights";
  if (!lowered.precision.int8Inputs) return "it needs precision.int8Inputs";
  return lowered.k().is(0) ? "there is nothing to round" : "";
}

Kernels int8InputsCandidates(const LoopNest& /*lowered*/, const Target& target) {
  Kernels kernels;
  for (const auto& [tileM, tileN, blockM, blockN] : kDotTiles) {
    for (const int tileK : {32, 64, 128}) {
      kernels.push_back(std::make_unique<Int8Inputs>(std::array{tileM, tileN, tileK},
                                                     std::array{blockM, blockN}, target));
    }
  }
  return kernels;
}

}  // namespace

const Family kInt8Inputs{"int8_inputs", whyNoInt8Inputs, int8InputsCandidates};

}  // namespace wgemm

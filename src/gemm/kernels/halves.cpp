#include "gemm/kernels/halves.h"

#include "gemm/kernels/helper_kernel.h"
#include "gemm/product/maxima.h"
#include "kernels/budget.h"
#include "kernels/matrices.h"

namespace wgemm {
namespace {

constexpr std::string_view kMaximaNeeds = "maxima";

/// A workgroup finds the maxima of a few lines of its nest's one factor.
class FindMaxima final : public HelperKernel {
 public:
  FindMaxima() : HelperKernel(kMaximaNeeds) {}

  [[nodiscard]] Geometry geometry(const LoopNest& nest, const Target& /*target*/) const override {
    const bool isOfA = nest.has(kA);
    return {.m = isOfA ? lines(nest) : 1,
            .n = isOfA ? 1 : lines(nest),
            .threads = kThreads,
            .workgroupBytes = 4 * lines(nest),
            .flopsPerPoint = 1};
  }
  [[nodiscard]] int liveRegisters(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 24;
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& /*target*/) const override {
    const Operand factor = nest.has(kA) ? kA : kB;
    shader.constant("THREADS", kThreads);
    shader.constant("LINES", lines(nest));
    shader.flag("LINES_ARE_ROWS", factor == kA);
    shader.addLoader(factor, chooseLoader(nest, factor));
    shader.addOutput(1);
    shader.include("halves/maxima", factor.name);
  }

 private:
  static constexpr int kThreads = 256;

  /// Long lines are shared among more threads, since a few rows would otherwise take many turns.
  static int lines(const LoopNest& nest) {
    const bool isAlongK = chooseLoader(nest, nest.has(kA) ? kA : kB).alongK;
    return isAlongK && nest.k().value >= 1024 ? 4 : 16;
  }
};

class SplitWeights final : public HelperKernel {
 public:
  SplitWeights() : HelperKernel("split") {}

  [[nodiscard]] Geometry geometry(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return {.n = kPackedBlock, .threads = kThreads, .flopsPerPoint = 1};
  }
  [[nodiscard]] int liveRegisters(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 16;
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& /*target*/) const override {
    shader.enable("f16");
    shader.constant("THREADS", kThreads);
    shader.addLoader(kB, plainLoader(nest, kB));
    shader.addOutput(1);
    shader.include("halves/largest", kB.name);
    shader.include("halves/split");
    shader.include("halves/pack");
  }

 private:
  static constexpr int kThreads = 256;
};

}  // namespace

std::shared_ptr<const Kernel> maximaKernel() {
  static const std::shared_ptr<const Kernel> kKernel = std::make_shared<FindMaxima>();
  return kKernel;
}

std::shared_ptr<const Kernel> splitKernel() {
  static const std::shared_ptr<const Kernel> kKernel = std::make_shared<SplitWeights>();
  return kKernel;
}

std::string whyNoHalves(const LoopNest& lowered, const Target& target) {
  if (!suitsHalves(lowered)) return "it is for f32 or bf16 inputs, without f16Inputs";
  if (std::string why = whyNoMatrices(target); !why.empty()) return why;
  if (!target.caps.shaderF16) return "f16 matrices need the feature shader-f16";
  if (!lowered.precision.splitF32) return "it needs precision.splitF32";
  if (std::ranges::none_of(offeredMatrices(target.caps), sumsF16InF32))
    return "the device has no f16 matrices that sum in f32";
  if (alignsMatrices(target.caps)) return "its tiles are not aligned as Direct3D 12 needs";
  return target.failure(kMaximaNeeds) != nullptr ? "its pass for the maxima did not compile" : "";
}

std::string whyNoRoomForMaxima(const LoopNest& product, const Target& target) {
  const int missing = (product.has(kAMaxima) ? 0 : 1) + (product.has(kBMaxima) ? 0 : 1);
  if (product.storageBindings() + missing <= mostBindings(target.caps.limits)) return {};
  return "the epilogue leaves too few storage buffers for the maxima of a and b";
}

Passes withMaxima(Passes passes, const Kernel& kernel) {
  Passes all;
  for (Pass& pass : passes) {
    for (const Operand factor : {kA, kB}) {
      if (pass.kernel != &kernel || pass.nest.has(maximaOf(factor))) continue;
      View maxima = temporaryMaxima(pass.nest, factor);
      all.push_back({maximaKernel().get(),
                     factor == kA ? "find the maxima of a" : "find the maxima of b",
                     maximaPass(pass.nest, factor, maxima)});
      pass.nest.set(maximaOf(factor), std::move(maxima));
    }
    all.push_back(std::move(pass));
  }
  return all;
}

MemoryUse withMaxima(MemoryUse use, const LoopNest& product) {
  for (const Operand factor : {kA, kB}) {
    if (product.has(maximaOf(factor))) continue;
    // The overlap of patches comes from the cache, which is faster by about so much.
    use.streamedBytes[factor.index] = std::max(use.inputs[factor.index].elementBytes,
                                               product[factor].format->bytesPerElement() / 2);
  }
  return use;
}

std::int64_t maximaScratch(const LoopNest& product, const Shape& extents) {
  return saturatingSum(maximaBytes(product, kA, extents) + 2 * kTemporaryAlignment,
                       maximaBytes(product, kB, extents));
}

void addScaling(ShaderBuilder& shader) {
  for (const Operand factor : {kA, kB}) shader.include("halves/largest", factor.name);
  shader.include("matrix/plain_sum");
  shader.include("halves/split");
  shader.include("halves/unscale");
}

}  // namespace wgemm

// Multiplies f32 on f16 tensor cores, which `Precision::splitF32` allows. Each value is scaled by a
// power of two and split into a high and a low half on its way into workgroup memory. Three
// products of halves are summed; the fourth, of the two low ones, is too small to matter.
#include "gemm/kernels/helper_kernel.h"
#include "gemm/kernels/subgroup_matrix.h"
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

class MatrixHalves final : public SubgroupMatrix {
 public:
  MatrixHalves(std::array<int, 3> tile, std::array<int, 2> subgroups, const MatrixConfig& config,
               Mainloop loop)
      : SubgroupMatrix(tile, subgroups, config, false, false, loop, 2) {}

  [[nodiscard]] std::string_view family() const override { return kMatrixHalves.name; }
  std::vector<Setting> settings() override {
    std::vector<Setting> all = SubgroupMatrix::settings();
    std::erase_if(all, [](const Setting& setting) {
      return setting.name == "bits" || setting.name == "legacy" || setting.name == "realign";
    });
    return all;
  }
  [[nodiscard]] const Mapping& mapping() const override { return kWithMaxima; }
  [[nodiscard]] bool needsPermission() const override { return true; }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& target) const override {
    const int missing = (product.has(kAMaxima) ? 0 : 1) + (product.has(kBMaxima) ? 0 : 1);
    if (product.storageBindings() + missing > mostBindings(target.caps.limits)) {
      return "the epilogue leaves too few storage buffers for the maxima of a and b";
    }
    return SubgroupMatrix::whyUnsupported(product, target);
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product, const Target& target) const override {
    OpCounts counts = SubgroupMatrix::opCounts(product, target);
    const Geometry tile = geometry(product, target);
    counts.registers += kScaleRegisters;
    counts.instructions += kSplitInstructions * (tile.m + tile.n) * tile.k;
    counts.epilogueInstructions += kUnscaleInstructions * tile.m * tile.n;
    return counts;
  }
  [[nodiscard]] int liveRegisters(const LoopNest& product, const Target& target) const override {
    return SubgroupMatrix::liveRegisters(product, target) + 2 * kScaleRegisters;
  }

  [[nodiscard]] MemoryUse memoryUse(const LoopNest& product) const override {
    MemoryUse use = SubgroupMatrix::memoryUse(product);
    for (const Operand factor : {kA, kB}) {
      if (product.has(maximaOf(factor))) continue;
      // The overlap of patches comes from the cache, which is faster by about so much.
      use.streamedBytes[factor.index] = std::max(use.inputs[factor.index].elementBytes,
                                                 product[factor].format->bytesPerElement() / 2);
    }
    return use;
  }

  [[nodiscard]] Passes passes(Piece piece, const Target& target) const override {
    Passes passes;
    for (Pass& pass : SubgroupMatrix::passes(std::move(piece), target)) {
      for (const Operand factor : {kA, kB}) {
        if (pass.kernel != this || pass.nest.has(maximaOf(factor))) continue;
        View maxima = temporaryMaxima(pass.nest, factor);
        passes.push_back({maximaKernel().get(),
                          factor == kA ? "find the maxima of a" : "find the maxima of b",
                          maximaPass(pass.nest, factor, maxima)});
        pass.nest.set(maximaOf(factor), std::move(maxima));
      }
      passes.push_back(std::move(pass));
    }
    return passes;
  }

  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& product, const Shape& extents,
                                          int slices) const override {
    std::int64_t bytes = SubgroupMatrix::pieceScratch(product, extents, slices);
    for (const Operand factor : {kA, kB}) {
      bytes = saturatingSum(bytes, maximaBytes(product, factor, extents) + kTemporaryAlignment);
    }
    return bytes;
  }

 private:
  static constexpr int kScaleRegisters = 8;
  /// For each element, weighted as the cost model's fit weights the mainloop's other instructions.
  static constexpr double kSplitInstructions = 4, kUnscaleInstructions = 12;

  void addInputs(ShaderBuilder& shader, const LoopNest& /*product*/) const override {
    shader.include("matrix/plain_sum");
    shader.include("halves/scaling");
    shader.include("halves/step");
  }
};

/// A line of f32 takes twice the registers of f16 on its way, so larger or uneven tiles spill.
constexpr std::array<MatrixTile, 11> kHalvesTiles{{{128, 128, 2, 2},
                                                   {128, 128, 2, 4},
                                                   {128, 64, 2, 2},
                                                   {128, 64, 4, 2},
                                                   {64, 128, 2, 2},
                                                   {64, 128, 2, 4},
                                                   {64, 64, 2, 2},
                                                   {128, 32, 4, 1},
                                                   {32, 128, 1, 4},
                                                   {32, 32, 2, 2},
                                                   {16, 128, 1, 4}}};

bool takesHalves(const MatrixConfig& config) {
  return config.input == DType::f16 && config.result == DType::f32;
}

std::string whyNoMatrixHalves(const LoopNest& lowered, const Target& target) {
  if (!suitsHalves(lowered)) return "it is for f32 or bf16 inputs, without f16Inputs";
  if (std::string why = whyNoMatrices(target); !why.empty()) return why;
  if (!target.caps.shaderF16) return "f16 matrices need the feature shader-f16";
  if (!lowered.precision.splitF32) return "it needs precision.splitF32";
  if (std::ranges::none_of(offeredMatrices(target.caps), takesHalves))
    return "the device has no f16 matrices that sum in f32";
  if (alignsMatrices(target.caps)) return "its tiles are not aligned as Direct3D 12 needs";
  return target.failure(kMaximaNeeds) != nullptr ? "its pass for the maxima did not compile" : "";
}

Kernels matrixHalvesCandidates(const LoopNest& lowered, const Target& target) {
  Kernels kernels;
  for (const MatrixConfig& config : offeredMatrices(target.caps)) {
    if (!takesHalves(config) || isOutdone(config, target)) continue;
    for (const MatrixTile& tile : kHalvesTiles) {
      for (const int tileK : {16, 32}) {
        kernels.push_back(std::make_unique<MatrixHalves>(
            std::array{tile.tileM, tile.tileN, tileK}, tile.subgroups(target), config,
            tile.mainloop(lowered.k().value / tileK, target.profile)));
      }
    }
  }
  return kernels;
}

}  // namespace

std::shared_ptr<const Kernel> maximaKernel() {
  static const std::shared_ptr<const Kernel> kKernel = std::make_shared<FindMaxima>();
  return kKernel;
}

const Family kMatrixHalves{"subgroup_matrix_halves", whyNoMatrixHalves, matrixHalvesCandidates};

}  // namespace wgemm

// Each thread computes one output. It supports all but gates, and is the baseline for the others.
#include "gemm/kernels/gemm_kernel.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

class Naive final : public GemmKernel {
 public:
  explicit Naive(std::array<int, 2> tile) : tile_(tile) {}

  [[nodiscard]] std::string_view family() const override { return kNaive.name; }
  std::vector<Setting> settings() override { return {{"tile", tile_}}; }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& /*target*/) const override {
    return isGated(product) ? "a thread of it has no gate beside its value" : "";
  }

  [[nodiscard]] Geometry geometry(const LoopNest& /*product*/,
                                  const Target& /*target*/) const override {
    return {.m = tile_[0], .n = tile_[1], .k = 1, .threads = threads()};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product,
                                  const Target& /*target*/) const override {
    const Loader a = plainLoader(product, kA);
    const Loader b = plainLoader(product, kB);
    // A read of one element moves a whole sector of the cache.
    return {.multiplies = static_cast<double>(threads()),
            .instructions = threads() * (a.instructions + b.instructions + 2),
            .storageTraffic = kSectorBytes * (tile_[0] + tile_[1]) / 2,
            .cacheLookups = threads() / 4.0,
            .epilogueInstructions = threads() * 160.0};
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& target) const override {
    shader.constant("TILE_M", tile_[0]);
    shader.constant("TILE_N", tile_[1]);
    shader.constant("THREADS", threads());
    shader.addSumType(sumsInF16(product, target));
    for (const Operand operand : {kA, kB}) shader.addLoader(operand, plainLoader(product, operand));
    shader.include("multiply/naive");
    addEpilogue(shader, product, 1);
  }

  [[nodiscard]] int liveRegisters(const LoopNest& /*product*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 16;
  }

 private:
  [[nodiscard]] int threads() const { return tile_[0] * tile_[1]; }

  std::array<int, 2> tile_;
};

Kernels naiveCandidates(const LoopNest& /*lowered*/, const Target& /*target*/) {
  Kernels kernels;
  kernels.push_back(std::make_unique<Naive>(std::array{8, 8}));
  return kernels;
}

}  // namespace

const Family kNaive{"naive", alwaysSupported, naiveCandidates};

}  // namespace wgemm

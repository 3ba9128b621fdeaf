#include "gemm/kernels/gemm_kernel.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

class Combine final : public GemmKernel {
 public:
  [[nodiscard]] std::string_view family() const override { return "combine"; }
  std::vector<Setting> settings() override { return {}; }
  [[nodiscard]] std::string needs() const override { return "combine"; }

  [[nodiscard]] Geometry geometry(const LoopNest& /*product*/,
                                  const Target& /*target*/) const override {
    return {.m = 1, .n = 4, .k = 1, .threads = kThreads, .perThread = true};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& /*product*/,
                                  const Target& /*target*/) const override {
    return {.instructions = kThreads * 8,
            .storageTraffic = kThreads * 16,
            .epilogueInstructions = kThreads * 60};
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& /*target*/) const override {
    shader.constant("THREADS", kThreads);
    if (sumsIntegers(product)) {
      shader.planQuads(kA, product.nAxis());
      shader.include("read/integer_quad", kA.name);
      shader.include("integer/no_line_sums");
    } else {
      shader.addQuads(kA);
    }
    shader.include("multiply/combine");
    addEpilogue(shader, product, 4);
  }

  [[nodiscard]] int liveRegisters(const LoopNest& /*product*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 20;  // Four slices are read at once.
  }

 private:
  static constexpr int kThreads = 128;
};

}  // namespace

std::shared_ptr<const Kernel> combineKernel() {
  static const std::shared_ptr<const Kernel> kKernel = std::make_shared<Combine>();
  return kKernel;
}

}  // namespace wgemm

#include "kernels/budget.h"
#include "kernels/shader_builder.h"

namespace wgemm {
namespace {

class Combine final : public Kernel {
 public:
  [[nodiscard]] std::string_view family() const override { return "combine"; }
  std::vector<Setting> settings() override { return {}; }

  [[nodiscard]] std::string refusal(const Product& /*product*/,
                                    const Target& /*target*/) const override {
    return {};
  }

  [[nodiscard]] Geometry geometry(const Product& /*product*/,
                                  const Target& /*target*/) const override {
    return {.m = 1, .n = 4, .k = 1, .threads = kThreads, .perThread = true};
  }

  [[nodiscard]] OpCounts opCounts(const Product& /*product*/,
                                  const Target& /*target*/) const override {
    return {.instructions = kThreads * 8,
            .storageTraffic = kThreads * 16,
            .epilogueInstructions = kThreads * 60};
  }

  void writeShader(ShaderBuilder& shader, const Product& /*product*/,
                   const Target& /*target*/) const override {
    shader.constant("THREADS", kThreads);
    shader.addQuads(Slot::a);
    shader.include("multiply/combine");
    shader.addEpilogue(4);
  }

  [[nodiscard]] int liveRegisters(const Product& /*product*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 20;  // Four slices are read at once.
  }

 private:
  static constexpr int kThreads = 128;
};

}  // namespace

const Kernel& combineKernel() {
  static const Combine kKernel;
  return kKernel;
}

}  // namespace wgemm

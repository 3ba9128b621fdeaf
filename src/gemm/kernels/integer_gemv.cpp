// Multiplies a few rows of bytes by a large b, which is bandwidth-bound.
#include "gemm/kernels/dot_products.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

class IntegerGemv final : public GemmKernel {
 public:
  IntegerGemv(int rows, std::array<int, 2> lanes, const Target& target)
      : rows_(rows), lanes_(lanes), dot4_(target) {}

  [[nodiscard]] std::string_view family() const override { return kIntegerGemv.name; }
  std::vector<Setting> settings() override {
    return {{"rows", {&rows_, 1}, 1, 16}, {"lanes", lanes_}, dot4_.setting()};
  }
  [[nodiscard]] std::string needs() const override { return dot4_.needs(); }

  [[nodiscard]] Geometry geometry(const LoopNest& /*product*/,
                                  const Target& /*target*/) const override {
    return {.m = rows_,
            .n = lanes_[1] * kColumns,
            .k = lanes_[0] * kRun,
            .threads = threads(),
            .accumulators = rows_ * kColumns,
            .workgroupBytes = threads() * rows_ * kColumns * 4};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product,
                                  const Target& /*target*/) const override {
    const Loader a = chooseLoader(product, kA);
    const Loader b = chooseLoader(product, kB);
    const double burst = lanes_[0] * kRun;
    OpCounts counts{
        .registers = 32 + 8 * rows_ + static_cast<int>(kColumns * kRun * b.registers),
        .instructions =
            threads() * (8 + kRun * (rows_ * a.instructions + kColumns * b.instructions)),
        .workgroupTraffic = 1.0 * threads() * kRun * (rows_ + kColumns),
        .storageTraffic = burst * (rows_ + lanes_[1] * kColumns),
        .cacheLookups =
            threads() * (rows_ * a.lookups(lanes_[0]) + kColumns * b.lookups(lanes_[0])),
        .epilogueInstructions = threads() * (100.0 + 20 * rows_) + 32.0 * 8 * lanes_[0],
        .burstBytes = {burst, burst},
        .tailSteps = 1};
    dot4_.count(1.0 * threads() * kRun * rows_ * kColumns, counts);
    return counts;
  }

  [[nodiscard]] int liveRegisters(const LoopNest& product,
                                  const Target& /*target*/) const override {
    const auto ofRun = [&](Operand operand) {
      return 1 + runRegisters(product, operand, chooseLoader(product, operand));
    };
    return kBaseRegisters + (rows_ + 1) * (kColumns + 1) + rows_ * ofRun(kA) + kColumns * ofRun(kB);
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& /*target*/) const override {
    shader.constant("ROWS", rows_);
    shader.constant("LANES_K", lanes_[0]);
    shader.constant("LANES_N", lanes_[1]);
    shader.addRaggedFlag(kRun);
    for (const Operand operand : {kA, kB}) {
      shader.addLoader(operand, chooseLoader(product, operand));
      shader.include("integer/vectors", operand.name);
    }
    dot4_.writeShader(shader);
    addZeroPoints(shader, product);
    shader.include("integer/no_line_sums");
    shader.include("integer/gemv");
    addEpilogue(shader, product, kColumns);
  }

 private:
  static constexpr int kColumns = 4, kRun = 16;

  [[nodiscard]] int threads() const { return lanes_[0] * lanes_[1]; }

  int rows_;
  std::array<int, 2> lanes_;  ///< Threads along k and along n.
  Dot4 dot4_;
};

Kernels integerGemvCandidates(const LoopNest& /*lowered*/, const Target& target) {
  Kernels kernels;
  for (const int rows : {1, 2, 4, 8}) {
    for (const int alongK : {64, 32, 16, 8, 4})
      kernels.push_back(
          std::make_unique<IntegerGemv>(rows, std::array{alongK, 128 / alongK}, target));
  }
  return kernels;
}

}  // namespace

const Family kIntegerGemv{"gemv", alwaysSupported, integerGemvCandidates};

}  // namespace wgemm

// One output a thread. It applies to everything, and is what the others are measured against.
#include "kernels/budget.h"
#include "kernels/shader_builder.h"

namespace wgemm {
namespace {

class Naive final : public Kernel {
 public:
  explicit Naive(std::array<int, 2> tile) : tile_(tile) {}

  [[nodiscard]] std::string_view family() const override { return kNaive.name; }
  std::vector<Setting> settings() override { return {{"tile", tile_}}; }

  [[nodiscard]] std::string refusal(const Product& /*product*/,
                                    const Target& /*target*/) const override {
    return {};
  }

  [[nodiscard]] Geometry geometry(const Product& /*product*/,
                                  const Target& /*target*/) const override {
    return {.m = tile_[0], .n = tile_[1], .k = 1, .threads = threads()};
  }

  [[nodiscard]] OpCounts opCounts(const Product& product, const Target& /*target*/) const override {
    const Loader a = plainLoader(product, Slot::a);
    const Loader b = plainLoader(product, Slot::b);
    // A read of one element moves a whole sector of the cache.
    return {.multiplies = static_cast<double>(threads()),
            .instructions = threads() * (a.instructions + b.instructions + 2),
            .storageTraffic = kSectorBytes * (tile_[0] + tile_[1]) / 2,
            .cacheLookups = threads() / 4.0,
            .epilogueInstructions = threads() * 160.0};
  }

  void writeShader(ShaderBuilder& shader, const Product& product,
                   const Target& target) const override {
    shader.constant("TILE_M", tile_[0]);
    shader.constant("TILE_N", tile_[1]);
    shader.constant("THREADS", threads());
    shader.addSumType(sumsInF16(product, target));
    for (const Slot role : {Slot::a, Slot::b}) shader.addLoader(role, plainLoader(product, role));
    shader.include("multiply/naive");
    shader.addEpilogue(1);
  }

  [[nodiscard]] int liveRegisters(const Product& /*product*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 16;
  }

 private:
  [[nodiscard]] int threads() const { return tile_[0] * tile_[1]; }

  std::array<int, 2> tile_;
};

Kernels naiveCandidates(const Product& /*lowered*/, const Target& /*target*/) {
  Kernels kernels;
  kernels.push_back(std::make_unique<Naive>(std::array{8, 8}));
  return kernels;
}

}  // namespace

const Family kNaive{"naive", neverRefuses, naiveCandidates};

}  // namespace wgemm

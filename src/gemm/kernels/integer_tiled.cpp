// Multiplies bytes with dot products of four, which a stock browser has.
#include "gemm/kernels/dot_products.h"
#include "gemm/product/realign.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

class IntegerTiled final : public DotTiled {
 public:
  IntegerTiled(std::array<int, 3> tile, std::array<int, 2> block, bool realign,
               const Target& target)
      : DotTiled(tile, block, target), realign_(realign ? 1 : 0) {}

  [[nodiscard]] std::string_view family() const override { return kIntegerTiled.name; }
  std::vector<Setting> settings() override {
    std::vector<Setting> all = DotTiled::settings();
    all.push_back({"realign", {&realign_, 1}, 0, 1});
    return all;
  }
  [[nodiscard]] const Mapping& mapping() const override {
    return realign_ != 0 ? kRealigned : kPlain;
  }
  [[nodiscard]] bool splitsK() const override { return realign_ == 0; }

  [[nodiscard]] int liveRegisters(const LoopNest& product, const Target& target) const override {
    // A step of 16 along k holds a vector for each column, and one for the row that meets them.
    const int step = 4 * (block()[1] + 1);
    const int unpacked = target.profile.emulatesDotProducts ? 12 * block()[1] : 0;
    const int nextStep = target.profile.keepsTemporaries && tile()[2] > 16 ? step : 0;
    // Compilers read the later vectors of the lines that they sum while the first are in use.
    const int lines = needsLineSums(product) ? 12 * (tile()[2] / 16 - 1) : 0;
    return kBaseRegisters + block()[0] * block()[1] + step + unpacked + nextStep + lines +
           staging(product).liveRegisters(product);
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& /*target*/) const override {
    addTileZeroPoints(shader, product);
    writeMainloop(shader, product, "stage/put_bytes", "integer/tiled_block");
  }

 private:
  [[nodiscard]] Staging staging(const LoopNest& product) const override {
    return {product, tile(), threads(), 16};
  }

  int realign_;
};

Kernels integerTiledCandidates(const LoopNest& lowered, const Target& target) {
  const bool misaligned = hasMisalignedOperand(lowered);
  Kernels kernels;
  for (const auto& [tileM, tileN, blockM, blockN] : kDotTiles) {
    for (const int tileK : {16, 32, 64, 128}) {
      for (const bool realign : {false, true}) {
        if (realign && !misaligned) continue;
        kernels.push_back(std::make_unique<IntegerTiled>(
            std::array{tileM, tileN, tileK}, std::array{blockM, blockN}, realign, target));
      }
    }
  }
  return kernels;
}

}  // namespace

const Family kIntegerTiled{"tiled", alwaysSupported, integerTiledCandidates};

}  // namespace wgemm

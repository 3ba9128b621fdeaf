// Multiplies f32 on f16 tensor cores, which `Precision::splitF32` allows. Each value is scaled by a
// power of two and split into a high and a low half on its way into workgroup memory. Three
// products of halves are summed; the fourth, of the two low ones, is too small to matter.
#include "gemm/kernels/halves.h"
#include "gemm/kernels/subgroup_matrix.h"
#include "kernels/matrices.h"

namespace wgemm {
namespace {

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
    if (std::string why = whyNoRoomForMaxima(product, target); !why.empty()) return why;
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
    return withMaxima(SubgroupMatrix::memoryUse(product), product);
  }

  [[nodiscard]] Passes passes(Piece piece, const Target& target) const override {
    return withMaxima(SubgroupMatrix::passes(std::move(piece), target), *this);
  }

  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& product, const Shape& extents,
                                          int slices) const override {
    return saturatingSum(SubgroupMatrix::pieceScratch(product, extents, slices),
                         maximaScratch(product, extents));
  }

 private:
  void addInputs(ShaderBuilder& shader, const LoopNest& /*product*/) const override {
    addScaling(shader);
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

Kernels matrixHalvesCandidates(const LoopNest& lowered, const Target& target) {
  Kernels kernels;
  for (const MatrixConfig& config : offeredMatrices(target.caps)) {
    if (!sumsF16InF32(config) || isOutdone(config, target)) continue;
    for (const MatrixTile& tile : kHalvesTiles) {
      for (const int tileK : {16, 32}) {
        kernels.push_back(std::make_unique<MatrixHalves>(
            std::array{tile.tileM, tile.tileN, tileK}, tile.subgroups(target), config,
            tile.mainloop(lowered.k().value, tileK, target.profile)));
      }
    }
  }
  return kernels;
}

}  // namespace

const Family kMatrixHalves{"subgroup_matrix_halves", whyNoHalves, matrixHalvesCandidates};

}  // namespace wgemm

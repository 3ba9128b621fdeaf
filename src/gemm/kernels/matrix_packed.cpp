// Multiplies on the tensor cores, and loads the matrices of blocked weights straight from storage.
// Only a passes through workgroup memory, so more subgroups fit a compute unit than with
// `SubgroupMatrix`. With `Precision::splitF32`, the weights are the halves that `pack` has made.
#include "gemm/kernels/halves.h"
#include "gemm/kernels/staging.h"
#include "kernels/budget.h"
#include "kernels/matrices.h"
#include "problem/footprint.h"

namespace wgemm {
namespace {

constexpr int kPerVector = 8;

struct PackedTile {
  std::array<int, 3> tile;
  std::array<int, 2> subgroups;  ///< Along k and along n.
  int buffers;                   ///< a's tiles in workgroup memory.
};

class MatrixPacked final : public GemmKernel {
 public:
  MatrixPacked(const PackedTile& tile, const MatrixConfig& config, int planes)
      : tile_{tile.tile[0], tile.tile[1], tile.tile[2] / planes},
        subgroups_(tile.subgroups),
        matrix_{config.m, config.n, config.k},
        buffers_(tile.buffers),
        planes_(planes) {}

  [[nodiscard]] std::string_view family() const override {
    return (hasHalves() ? kPackedHalves : kMatrixPacked).name;
  }
  std::vector<Setting> settings() override {
    return {{"tile", tile_},
            {"subgroups", subgroups_, 1, 32},
            {"matrix", matrix_},
            {"buffers", {&buffers_, 1}, 1, 2}};
  }
  [[nodiscard]] const Mapping& mapping() const override {
    return hasHalves() ? kWithHalves : kPlain;
  }
  [[nodiscard]] bool needsPermission() const override { return hasHalves(); }
  [[nodiscard]] bool needsBlocks() const override { return true; }
  [[nodiscard]] std::string needs() const override { return needsOf(config(), false); }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& target) const override {
    const std::span<const MatrixConfig> configs = offeredMatrices(target.caps);
    if (std::ranges::find(configs, config()) == configs.end() ||
        std::ranges::any_of(matrix_, [](int side) { return side != 8 && side != kPackedBlock; })) {
      return "the device has no such matrices";
    }
    if (!product[kB].isPacked) return "the output is not contiguous along the weights' columns";
    if (footprint(product, weights()).size() > bindingLimit(target.caps.limits))
      return "the weights do not fit one binding";
    for (std::size_t axis = 0; axis < product.kAxis(); ++axis) {
      if (!product.extents[axis].fixed() && !product[weights()].strides[axis].is(0))
        return "the weights have an axis with a length";
    }
    if (isRagged(product, tile_[2])) return "its tile does not divide K";
    if (tile_[0] % matrix_[1] != 0 || tile_[1] % (subgroups_[1] * matrix_[0]) != 0 ||
        tile_[1] % (2 * kPackedBlock) != 0 || tile_[2] % (subgroups_[0] * matrix_[2]) != 0) {
      return "its matrices do not divide its tile";
    }
    if (tile_[0] < matrix_[2]) return "its tile has fewer rows than a matrix has steps of k";
    if (matrixRegisters(target) * subgroupSize(target) > 64 * 256)
      return "each subgroup would keep too many matrices";
    if (threads(target) % target.caps.subgroupMaxSize != 0)
      return "its threads are no multiple of the largest subgroup";
    std::string why = hasHalves() ? whyNoRoomForMaxima(product, target) : "";
    return why.empty() ? staging(product, target).whyUnsupported() : why;
  }
  /// Dawn can prove a matrix in range only in an array whose length is compiled in.
  [[nodiscard]] bool supportsPiece(const LoopNest& piece) const override {
    return hasFixedFootprint(piece, weights());
  }

  [[nodiscard]] Geometry geometry(const LoopNest& product, const Target& target) const override {
    const int tileVectors = staging(product, target).vectorsAsStored(kA, kPerVector, planes_);
    const int roundVectors = subgroups_[0] * tile_[1] * (matrix_[1] + 5) / 4;
    return {.m = tile_[0],
            .n = tile_[1],
            .k = tile_[2],
            .threads = threads(target),
            .accumulators = tile_[0] * tile_[1] / threads(target),
            .workgroupBytes = 16 * std::max(buffers_ * tileVectors, roundVectors)};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product, const Target& target) const override {
    OpCounts counts = staging(product, target).opCounts(kLoop);
    counts.mainloop = OpCounts::kPackedMatrices;
    const double ofA = static_cast<double>(planes_) * tile_[0] * tile_[2];
    const double ofB = static_cast<double>(planes_) * tile_[1] * tile_[2];
    const int outputs = tile_[0] * tile_[1];
    counts.registers += matrixRegisters(target);
    counts.matrixMultiplies = (2.0 * planes_ - 1) * outputs * tile_[2];
    const double matrices = (counts.matrixMultiplies / matrix_[1] + 2 * ofB) / matrix_[0] +
                            ofA * subgroups_[1] / matrix_[1];
    counts.instructions += 2 * matrices * subgroupSize(target) / matrix_[2] + 0.15 * ofA;
    counts.workgroupTraffic = 2 * ofA * (subgroups_[1] + 1);
    counts.storageTraffic += 2 * ofB;
    counts.cacheLookups += 2 * ofB / kSectorBytes;
    counts.laterReads = 2 - buffers_;
    counts.epilogueInstructions = threads(target) * 150.0 + outputs * (9.0 + subgroups_[0]);
    if (hasHalves()) {
      counts.registers += kScaleRegisters;
      counts.instructions += kSplitInstructions * ofA / 2;
      counts.epilogueInstructions += kUnscaleInstructions * outputs;
    }
    return counts;
  }

  [[nodiscard]] int liveRegisters(const LoopNest& product, const Target& target) const override {
    // Where it unrolls several steps, Intel's compiler keeps the sums and the operands twice.
    return kBaseRegisters + (target.profile.keepsTemporaries ? 2 : 1) * matrixRegisters(target) +
           staging(product, target).liveRegisters(product) + (hasHalves() ? kScaleRegisters : 0);
  }

  [[nodiscard]] MemoryUse memoryUse(const LoopNest& product) const override {
    MemoryUse use = GemmKernel::memoryUse(product);
    use.inputs[1].elementBytes = 2 * planes_;
    return hasHalves() ? withMaxima(use, product) : use;
  }
  [[nodiscard]] Passes passes(Piece piece, const Target& target) const override {
    Passes passes = GemmKernel::passes(std::move(piece), target);
    if (hasHalves()) return withMaxima(std::move(passes), *this);
    return passes;
  }
  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& product, const Shape& extents,
                                          int slices) const override {
    return saturatingSum(GemmKernel::pieceScratch(product, extents, slices),
                         hasHalves() ? maximaScratch(product, extents) : 0);
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& target) const override {
    enableMatrices(shader, target);
    shader.enable("f16");
    shader.constant("INPUTS_PER_VECTOR", kPerVector);
    shader.constant("B_MATRIX", matrix_[0]);
    shader.constant("A_MATRIX", matrix_[1]);
    shader.constant("MATRIX_K", matrix_[2]);
    shader.constant("PLANES", planes_);
    shader.constant("BUFFERS", buffers_);
    shader.constant("SUBGROUPS_K", subgroups_[0]);
    shader.constant("SUBGROUPS_N", subgroups_[1]);
    shader.constant("WEIGHT_VECTORS", footprint(product, weights()).size() / 16);
    const Staging stage = staging(product, target);
    const std::string_view put = hasHalves() ? "halves/put" : "stage/put_vectors";
    stage.writeShader(shader, "stage/as_stored", {stage.putOfVectors(put, kA, kPerVector), {}},
                      kLoop);
    shader.addLoader(kB, chooseLoader(product, kB));
    if (hasHalves()) {
      addScaling(shader);
      shader.address = "address/blocked";
      shader.constant("BLOCKED_SIDES", 1);
      shader.addLoader(kBHalves, chooseLoader(product, kBHalves));
    } else {
      shader.include("stage/float_vectors", kA.name);
      shader.include("matrix/no_scaling", kA.name);
      shader.include("matrix/redo_nothing");
    }
    shader.include("multiply/matrix_packed", weights().name);
    shader.include("matrix/entry");
    addEpilogue(shader, product, 4);
  }

 private:
  static constexpr Mainloop kLoop{.prefetch = kAcrossSteps, .unroll = kUnrollK};

  [[nodiscard]] bool hasHalves() const { return planes_ == 2; }
  [[nodiscard]] Operand weights() const { return hasHalves() ? kBHalves : kB; }
  [[nodiscard]] MatrixConfig config() const {
    return {DType::f16, DType::f32, matrix_[0], matrix_[1], matrix_[2]};
  }
  [[nodiscard]] int threads(const Target& target) const {
    return subgroups_[0] * subgroups_[1] * subgroupSize(target);
  }
  /// Counts a thread's sums, its weights of one tile, and two of a's matrices.
  [[nodiscard]] int matrixRegisters(const Target& target) const {
    const int columns = tile_[1] / subgroups_[1];
    const int halves = planes_ * columns * tile_[2] / subgroups_[0] + 2 * matrix_[1] * matrix_[2];
    return (tile_[0] * columns + halves / 2) / subgroupSize(target);
  }
  [[nodiscard]] Staging staging(const LoopNest& product, const Target& target) const {
    Staging stage(product, tile_, threads(target), kPerVector);
    stage.stagesB = false;
    return stage;
  }

  std::array<int, 3> tile_;
  std::array<int, 2> subgroups_;
  std::array<int, 3> matrix_;  ///< The weights are the left operand, so its m lies along n.
  int buffers_;
  int planes_;  ///< 2 if each element is a high and a low half.
};

/// Subgroups of 64x32 outputs leave registers for 16 of them on a unit of an H100, and that matters
/// more than their reads. The depths are for f16, and are halved where each element is two halves.
constexpr std::array<PackedTile, 15> kPackedTiles{{
    {{64, 256, 64}, {1, 8}, 2},
    {{64, 256, 128}, {1, 8}, 2},
    {{48, 256, 64}, {1, 8}, 2},
    {{96, 128, 64}, {1, 4}, 1},
    {{96, 128, 32}, {1, 4}, 2},
    {{64, 160, 64}, {1, 5}, 2},
    {{64, 128, 128}, {2, 4}, 1},
    {{48, 128, 128}, {2, 4}, 1},
    {{32, 128, 128}, {2, 4}, 2},
    {{32, 64, 128}, {2, 2}, 1},
    {{32, 64, 64}, {1, 4}, 1},
    {{16, 64, 256}, {2, 4}, 2},
    {{16, 32, 512}, {4, 2}, 2},
    {{16, 32, 256}, {4, 2}, 2},
    {{16, 32, 128}, {4, 2}, 2},
}};

std::string whyNoMatrixPacked(const LoopNest& lowered, const Target& target) {
  if (std::string why = whyNoMatrices(target); !why.empty()) return why;
  if (!lowered[kB].isBlocked) return "it needs constant weights of f16 that are packed in blocks";
  if (!lowered.fitsF16(kA))
    return "f16 matrices would narrow an f32 or bf16 input, which needs precision.f16Inputs";
  return alignsMatrices(target.caps) ? "its tiles are not aligned as Direct3D 12 needs" : "";
}

std::string whyNoPackedHalves(const LoopNest& lowered, const Target& target) {
  std::string why = whyNoHalves(lowered, target);
  if (!why.empty() || lowered[kB].sections[kHalvesSection] != 0) return why;
  return "it needs constant weights whose halves are packed in blocks";
}

Kernels packedCandidates(const LoopNest& lowered, const Target& target) {
  const int planes = lowered[kB].isBlocked ? 1 : 2;
  Kernels kernels;
  for (const MatrixConfig& config : offeredMatrices(target.caps)) {
    if (!sumsF16InF32(config) || isOutdone(config, target)) continue;
    for (const PackedTile& tile : kPackedTiles)
      kernels.push_back(std::make_unique<MatrixPacked>(tile, config, planes));
  }
  return kernels;
}

}  // namespace

const Family kMatrixPacked{"subgroup_matrix_packed", whyNoMatrixPacked, packedCandidates};
const Family kPackedHalves{"subgroup_matrix_packed_halves", whyNoPackedHalves, packedCandidates};

}  // namespace wgemm

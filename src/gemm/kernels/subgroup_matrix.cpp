#include "gemm/kernels/subgroup_matrix.h"

#include <algorithm>

#include "gemm/kernels/dot_products.h"
#include "gemm/product/realign.h"
#include "kernels/budget.h"
#include "kernels/matrices.h"
#include "support/names.h"

namespace wgemm {
namespace {

std::string whyPrecisionUnsupported(const MatrixConfig& config, const LoopNest& product,
                                    const DeviceCaps& caps) {
  if (sumsIntegers(product) != (config.input == DType::i8)) {
    return "its matrices are of another type than the inputs";
  }
  if (config.input == DType::i8) {
    return alignsMatrices(caps) ? "matrices of i8 are not aligned as Direct3D 12 needs" : "";
  }
  if (config.result == DType::f16 && !product.precision.f16Sums) {
    return "these matrices would keep the sums in f16, which needs precision.f16Sums";
  }
  if (config.input == DType::f32) return {};
  if (!caps.shaderF16) return "f16 matrices need the feature shader-f16";
  if (!product.fitsF16(kA) || !product.fitsF16(kB)) {
    return "f16 matrices would narrow an f32 or bf16 input, which needs precision.f16Inputs";
  }
  return {};
}

/// The fragments that lay the tiles out in workgroup memory, and that load and store matrices.
struct MatrixAccess {
  std::string_view put, matrices;
};

MatrixAccess matrixAccess(const DeviceCaps& caps, bool legacy) {
  if (legacy) return {"stage/put_elements", "matrix/legacy"};
  if (alignsMatrices(caps)) return {"stage/put_strips", "matrix/aligned"};
  return {"stage/put_vectors", "matrix/current"};
}

}  // namespace

SubgroupMatrix::SubgroupMatrix(std::array<int, 3> tile, std::array<int, 2> subgroups,
                               const MatrixConfig& config, bool legacy, bool realign, Mainloop loop,
                               int planes)
    : tile_(tile),
      subgroups_(subgroups),
      matrix_{config.m, config.n, config.k},
      bits_{formatOf(config.input).bits, formatOf(config.result).bits},
      legacy_(legacy ? 1 : 0),
      realign_(realign ? 1 : 0),
      loop_(loop),
      planes_(planes) {}

std::vector<Setting> SubgroupMatrix::settings() {
  std::vector<Setting> all{
      {"tile", tile_},        {"subgroups", subgroups_, 1, 32}, {"matrix", matrix_},
      {"bits", bits_, 8, 32}, {"legacy", {&legacy_, 1}, 0, 1},  {"realign", {&realign_, 1}, 0, 1}};
  loop_.addSettings(all);
  return all;
}

std::string SubgroupMatrix::whyUnsupported(const LoopNest& product, const Target& target) const {
  const std::span<const MatrixConfig> configs = offeredMatrices(target.caps);
  if (formatOf(config().input).bits != bits_[0] || formatOf(config().result).bits != bits_[1] ||
      std::ranges::find(configs, config()) == configs.end()) {
    return "the device has no such matrices";
  }
  if (std::string why = whyPrecisionUnsupported(config(), product, target.caps);
      !why.empty() && planes_ == 1)
    return why;
  if (legacy_ != 0 && alignsMatrices(target.caps)) {
    return "its tiles are not aligned as Direct3D 12 needs";
  }
  if (legacy_ != 0 && bits_[0] == 8) return "the older syntax has no array of i8";
  if (std::ranges::any_of(matrix_, [](int side) { return side % 8 != 0; })) {
    return "the lines of its matrices are not whole vectors of 16 bytes";
  }
  if (tile_[0] % (subgroupsM() * matrix_[0]) != 0 || tile_[1] % (subgroups_[1] * matrix_[1]) != 0 ||
      subgroups_[0] % subgroupsM() != 0 || tile_[2] % (subgroupsK() * matrix_[2]) != 0) {
    return "its matrices do not divide its tile";
  }
  if (matrices(0) * matrices(1) > 64) return "each subgroup would keep more than 64 matrices";
  if (threads(target) % target.caps.subgroupMaxSize != 0) {
    return fmt::format("its {} threads are no multiple of the largest subgroup, {}",
                       threads(target), target.caps.subgroupMaxSize);
  }
  return staging(product, target).whyUnsupported();
}

Geometry SubgroupMatrix::geometry(const LoopNest& product, const Target& target) const {
  const Staging stage = staging(product, target);
  const int tileBytes = 16 * (stage.vectorsAsStored(kA, inputsPerVector(), planes_) +
                              stage.vectorsAsStored(kB, inputsPerVector(), planes_));
  const int roundBytes = subgroups_[0] * matrix_[0] * (tile_[1] + 8) * bits_[1] / 8;
  const int lineSumBytes = needsLineSums(product) ? 4 * (tile_[0] + tile_[1]) : 0;
  return {.m = tile_[0],
          .n = tile_[1],
          .k = tile_[2],
          .threads = threads(target),
          .accumulators = tile_[0] * tile_[1] / threads(target),
          .workgroupBytes = legacy_ != 0 ? tileBytes + roundBytes
                                         : std::max(tileBytes, roundBytes) + lineSumBytes};
}

OpCounts SubgroupMatrix::opCounts(const LoopNest& product, const Target& target) const {
  OpCounts counts = staging(product, target).opCounts(loop_);
  counts.mainloop = OpCounts::kMatrices;
  const int lanes = subgroupSize(target);
  const int rows = tile_[0] / subgroupsM();
  const int columns = tile_[1] / subgroups_[1];
  const double steps = static_cast<double>(subgroupsM() * subgroups_[1]) * tile_[2] / matrix_[2];
  const double staged = static_cast<double>(tile_[0] + tile_[1]) * tile_[2];
  // The left matrices are loaded in turn, so only a few are held at once.
  const int held = planes_ == 1 ? std::min(rows, 64) + columns : planes_ * (matrix_[0] + columns);
  counts.registers += (rows * columns * bits_[1] + held * matrix_[2] * bits_[0]) / 32 / lanes;
  counts.matricesSumInF16 = bits_[1] == 16;
  const int products = 2 * planes_ - 1;
  counts.matrixMultiplies =
      static_cast<double>(products) * tile_[0] * tile_[1] * tile_[2] / (bits_[0] == 8 ? 2 : 1);
  counts.instructions +=
      steps * lanes * 2 *
          (products * matrices(0) * matrices(1) + planes_ * (matrices(0) + matrices(1))) +
      staged * (legacy_ != 0    ? 2
                : bits_[0] == 8 ? 0.075
                                : 0.15);
  counts.workgroupTraffic =
      planes_ * (steps * (rows + columns) * matrix_[2] + staged) * bits_[0] / 8;
  counts.epilogueInstructions = threads(target) * 150.0 + tile_[0] * tile_[1] * 10.0;
  return counts;
}

void SubgroupMatrix::writeShader(ShaderBuilder& shader, const LoopNest& product,
                                 const Target& target) const {
  const DeviceCaps& caps = target.caps;
  enableMatrices(shader, target);
  if (bits_[0] == 16 || bits_[1] == 16) shader.enable("f16");
  shader.alias("Input", nameOf(config().input));
  shader.alias("Sum", nameOf(config().result));
  shader.constant("INPUTS_PER_VECTOR", inputsPerVector());
  shader.constant("SUMS_PER_VECTOR", 128 / bits_[1]);
  shader.constant("A_MATRIX", matrix_[0]);
  shader.constant("B_MATRIX", matrix_[1]);
  shader.constant("MATRIX_K", matrix_[2]);
  shader.constant("PLANES", planes_);
  shader.constant("BUFFERS", 1);
  shader.constant("SUBGROUPS_K", subgroupsK());
  shader.constant("SUBGROUPS_M", subgroupsM());
  shader.constant("SUBGROUPS_N", subgroups_[1]);
  const MatrixAccess access = matrixAccess(caps, legacy_ != 0);
  const Staging stage = staging(product, target);
  const auto put = [&](Operand operand) {
    return stage.putOfVectors(planes_ == 1 ? access.put : "halves/put", operand, inputsPerVector());
  };
  stage.writeShader(shader, "stage/as_stored", {put(kA), put(kB)}, loop_);
  addInputs(shader, product);
  if (needsLineSums(product)) Dot4(target).writeShader(shader);
  addTileZeroPoints(shader, product);
  shader.include(access.matrices);
  shader.include("multiply/subgroup_matrix");
  shader.include("matrix/entry");
  addEpilogue(shader, product, 4);
}

int SubgroupMatrix::liveRegisters(const LoopNest& product, const Target& target) const {
  const int rows = tile_[0] / subgroupsM();
  const int columns = tile_[1] / subgroups_[1];
  const int bits = rows * columns * bits_[1] + planes_ * (rows + columns) * matrix_[2] * bits_[0];
  // Where it unrolls several steps, Intel's compiler keeps the sums and the operands twice.
  const int copies = target.profile.keepsTemporaries && tile_[2] > matrix_[2] ? 2 : 1;
  return kBaseRegisters + copies * bits / 32 / subgroupSize(target) +
         staging(product, target).liveRegisters(product);
}

void SubgroupMatrix::addInputs(ShaderBuilder& shader, const LoopNest& product) const {
  for (const Operand operand : {kA, kB}) {
    if (bits_[0] == 8) shader.include("integer/vectors", operand.name);
    shader.include(bits_[0] == 8 ? "stage/byte_vectors" : "stage/float_vectors", operand.name);
    shader.include("matrix/no_scaling", operand.name);
  }
  shader.include("matrix/step");
  const Operand weights = product.isQuantized(kA) ? kA : kB;
  if (bits_[0] != 16 || !product.isQuantized(weights)) {
    shader.include("matrix/redo_nothing");
    return;
  }
  shader.flag("WEIGHTS_ARE_A", weights == kA);
  shader.include("matrix/plain_sum");
  shader.include("matrix/redo_large_weights", weights.name);
}

MatrixConfig SubgroupMatrix::config() const {
  if (bits_[0] == 8) return {DType::i8, DType::i32, matrix_[0], matrix_[1], matrix_[2]};
  return {bits_[0] == 16 ? DType::f16 : DType::f32, bits_[1] == 16 ? DType::f16 : DType::f32,
          matrix_[0], matrix_[1], matrix_[2]};
}

std::string SubgroupMatrix::needs() const { return needsOf(config(), legacy_ != 0); }

int SubgroupMatrix::threads(const Target& target) const {
  return subgroups_[0] * subgroups_[1] * subgroupSize(target);
}

namespace {

std::string whyMatrixUnsupported(const LoopNest& lowered, const Target& target) {
  const DeviceCaps& caps = target.caps;
  if (std::string why = whyNoMatrices(target); !why.empty()) return why;
  std::string why =
      fmt::format("the device has no matrices of {}", sumsIntegers(lowered) ? "i8" : "floats");
  bool fromF32Sums = false;
  for (const MatrixConfig& config : offeredMatrices(caps)) {
    if (sumsIntegers(lowered) != (config.input == DType::i8)) continue;
    std::string reason = whyPrecisionUnsupported(config, lowered, caps);
    if (reason.empty()) return {};
    if (!fromF32Sums) why = std::move(reason);
    fromF32Sums = fromF32Sums || config.result == DType::f32;
  }
  return why;
}

// Tiles of 144 avoid wave quantization when a size is just over a power of two.
constexpr std::array<MatrixTile, 18> kMatrixTiles{{
    {128, 128, 2, 4},
    {128, 128, 2, 2},
    {144, 128, 1, 4},
    {128, 144, 4, 1},
    {256, 64, 4, 2},
    {64, 256, 2, 4},
    {128, 64, 2, 2},
    {128, 64, 4, 2},
    {64, 128, 2, 2},
    {64, 128, 2, 4},
    {64, 64, 2, 2},
    {48, 128, 1, 4},
    {128, 32, 4, 1},
    {32, 128, 1, 4},
    {32, 64, 2, 2},
    {32, 32, 2, 2},
    {16, 128, 1, 4},
    {16, 64, 1, 4},
}};

/// These, with their depths, divide the 320, 640 and 1280 channels of diffusion models. Threads
/// share the side of 160 evenly only if it is read along k, and otherwise their registers spill.
constexpr std::array<std::pair<MatrixTile, int>, 4> kWideTiles{{{{128, 160, 2, 2}, 32},
                                                                {{128, 160, 4, 2}, 64},
                                                                {{160, 128, 2, 2}, 32},
                                                                {{160, 128, 2, 4}, 64}}};

/// With one matrix of rows, the work is in staging b. Many subgroups share it, and a deep tile's k.
constexpr MatrixTile kSkinnyTile{16, 64, 8, 1};
constexpr int kSkinnyK = 256;

/// Whether it sums in f16 on a device whose matrices sum as fast in f32.
bool losesPrecisionInVain(const MatrixConfig& config, const Target& target) {
  const auto gains = [](const GpuModel& gpu) { return gpu.unit.f16SumsSpeedup > 1; };
  const auto sumsInF32 = [&](const MatrixConfig& other) {
    return other.input == config.input && other.result == DType::f32 &&
           target.failure(needsOf(other, takesLegacySyntax(other, target))) == nullptr;
  };
  return config.result == DType::f16 && std::ranges::none_of(target.profile.gpus, gains) &&
         std::ranges::any_of(offeredMatrices(target.caps), sumsInF32);
}

Kernels matrixCandidates(const LoopNest& lowered, const Target& target) {
  LoopNest plain = lowered;
  kPlain.apply(plain);
  const bool misaligned = isMisaligned(plain, kA) || isMisaligned(plain, kB);
  const auto runsAlongK = [&](Operand operand) {
    const Loader loader = chooseLoader(plain, operand);
    return loader.alongK && loader.kind == Loader::Kind::contiguous && loader.bytes == 2;
  };
  Kernels kernels;
  for (const MatrixConfig& config : offeredMatrices(target.caps)) {
    if (!whyPrecisionUnsupported(config, lowered, target.caps).empty() ||
        isOutdone(config, target) || losesPrecisionInVain(config, target)) {
      continue;
    }
    const bool legacy = takesLegacySyntax(config, target);
    const auto add = [&](const MatrixTile& tile, int tileK) {
      const Mainloop loop = tile.mainloop(lowered.k().value, tileK, target.profile);
      for (const bool realign : {false, true}) {
        if (realign && !misaligned) continue;
        kernels.push_back(std::make_unique<SubgroupMatrix>(
            std::array{tile.tileM, tile.tileN, tileK}, tile.subgroups(target), config, legacy,
            realign, loop));
      }
    };
    for (const MatrixTile& tile : kMatrixTiles) {
      for (const int tileK : {16, 32, 64, 128}) add(tile, tileK);
    }
    for (const auto& [tile, tileK] : kWideTiles) {
      if (runsAlongK(tile.tileM > tile.tileN ? kA : kB)) add(tile, tileK);
    }
    if (config.m != kSkinnyTile.tileM) continue;
    kernels.push_back(std::make_unique<SubgroupMatrix>(
        std::array{kSkinnyTile.tileM, kSkinnyTile.tileN, kSkinnyK},
        std::array{kSkinnyTile.subgroupsM, kSkinnyTile.subgroupsN}, config, legacy, false,
        Mainloop{.prefetch = kAcrossSteps,
                 .unroll = target.profile.unrollsK ? kUnrollK : kUnrollBlock,
                 .leave = 1}));
  }
  return kernels;
}

}  // namespace

std::array<int, 2> MatrixTile::subgroups(const Target& target) const {
  const int narrow = narrowSubgroupSize(target);
  return {subgroupsM * (narrow != 0 && narrow <= 16 ? 2 : 1),
          subgroupsN * (narrow != 0 && narrow <= 8 ? 2 : 1)};
}

Mainloop MatrixTile::mainloop(std::int64_t k, int tileK, const Profile& profile) const {
  const int outputs = tileM * tileN / (subgroupsM * subgroupsN);
  // Over few steps, the tiles that are fetched in vain cost more than is gained. So they do where
  // small workgroups hide each other's reads anyway.
  const bool across = outputs >= 64 * 64 && k / tileK >= 16;
  // Leaving the loop by a `break` gains a few percent with these tiles. Larger ones may lose more.
  const bool leaves = outputs <= 48 * 32 || (across && outputs == 64 * 64 && tileK == 32);
  return {.prefetch = across ? kAcrossSteps : kWithinStep,
          .unroll = profile.unrollsK ? kUnrollK : kUnrollBlock,
          .leave = profile.unrollsK && leaves ? 1 : 0};
}

const Family kSubgroupMatrix{kMatrixPrefix, whyMatrixUnsupported, matrixCandidates};

}  // namespace wgemm

// Attention on the tensor cores: f16 matrices with f32 sums.
#include "attention/kernels/attention_kernel.h"
#include "kernels/budget.h"
#include "kernels/matrices.h"
#include "support/fail.h"

namespace wgemm {
namespace {

/// The f16 values of a vector of 16 bytes, which is also the run that is loaded.
constexpr int kHalves = 8;
/// Weights are rounded to f16. A row's largest is 2^6, so that small ones stay clear of the
/// subnormal numbers and later ones have room to be larger.
constexpr int kPeakInF16 = 6;
/// Threads and matrices take turns. On an H200, a workgroup that has its unit to itself loses a
/// fifth against two that share it.
constexpr double kGaps = 0.3;
/// Unrolled rounds take three times as long to compile. But with 16 rolled ones, the rescales of a
/// head of 256 cost an H200 a quarter of its speed.
constexpr int kMostRolledRounds = 8;

class MatrixAttention final : public AttentionKernel {
 public:
  MatrixAttention(bool headsAlongM, std::array<int, 3> tile, int subgroups,
                  const MatrixConfig& config, int unroll)
      : AttentionKernel(headsAlongM),
        tile_(tile),
        subgroups_(subgroups),
        matrix_{config.m, config.n, config.k},
        unroll_(unroll) {}

  [[nodiscard]] std::string_view family() const override { return kMatrixAttention.name; }
  std::vector<Setting> settings() override {
    return {{"tile", tile_},         {"subgroups", {&subgroups_, 1}, 1, 32}, {"matrix", matrix_},
            {"pad", padding_, 0, 2}, {"unroll", {&unroll_, 1}, 0, 2},        mappingSetting()};
  }
  [[nodiscard]] std::string needs() const override { return needsOf(config(), false); }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& /*nest*/,
                                           const Target& target) const override {
    if (std::ranges::count(offeredMatrices(target.caps), config()) == 0)
      return "the device has no such matrices";
    if (std::ranges::any_of(matrix_, [](int side) { return side % kHalves != 0; }))
      return "the lines of its matrices are not whole vectors of 16 bytes";
    if (rows() % (subgroups_ * matrix_[0]) != 0 || columns() % matrix_[1] != 0 ||
        keys() % matrix_[1] != 0 || keys() % matrix_[2] != 0) {
      return "its matrices do not divide its tile";
    }
    if (threads(target) % target.caps.subgroupMaxSize != 0) {
      return fmt::format("its {} threads are no multiple of the largest subgroup, {}",
                         threads(target), target.caps.subgroupMaxSize);
    }
    if (threads(target) % rows() != 0 || keys() % (threads(target) / rows() * kHalves) != 0)
      return "its threads do not share its scores in whole vectors";
    if (rows() / subgroups_ / matrix_[0] * (columns() / matrix_[1]) > 64)
      return "each subgroup would keep more than 64 matrices";
    return {};
  }

  [[nodiscard]] Geometry geometry(const LoopNest& nest, const Target& target) const override {
    const auto vectors = [&](int lines, int perLine, int padding) {
      return lines * (perLine + (alignsMatrices(target.caps) ? 0 : padding));
    };
    const int tiles =
        vectors(rows(), keys() / 4, padding_[0]) + vectors(rows(), keys() / kHalves, padding_[1]) +
        vectors(keys(), depth(nest) / kHalves, 1) + vectors(keys(), columns() / kHalves, 1);
    const int exchanged = threads(target) > rows() ? threads(target) : 4;
    return {.m = rows(),
            .n = columns(),
            .k = keys(),
            .threads = threads(target),
            .accumulators = rows() * (columns() + keys()) / threads(target),
            .workgroupBytes = 16 * (tiles + 1) + 4 * exchanged,
            .flopsPerPoint = flopsPerPoint(nest)};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& nest, const Target& target) const override {
    const double scores = 1.0 * rows() * keys();
    const double tileElements = 1.0 * keys() * (depth(nest) + columns());
    const double multiplies = rows() * tileElements;
    const double matrixInstructions = multiplies / (matrix_[0] * matrix_[1] * matrix_[2]) +
                                      subgroups_ * tileElements / (matrix_[1] * matrix_[2]);
    OpCounts counts{.mainloop = OpCounts::kMatrices,
                    .registers = heldRegisters(nest, target) + 16,
                    .matrixMultiplies = multiplies,
                    .instructions = threads(target) * 30.0 + scores * instructionsPerScore(nest) +
                                    2 * subgroupSize(target) * matrixInstructions,
                    // Each score is stored and read as f32, and its weight as f16.
                    .workgroupTraffic = 12 * scores + 2 * tileElements * (subgroups_ + 1),
                    .gaps = kGaps,
                    .leastThreads = kLeastThreads,
                    .epilogueInstructions =
                        threads(target) * 300.0 + rows() * (10.0 * columns() + 4.0 * depth(nest)),
                    .prefetchesAcrossSteps = true};
    for (const Operand operand : {kKey, kValue}) {
      const Loader loader = headLoader(nest, operand, kHalves);
      const int line = operand == kKey ? depth(nest) : columns();
      const double elements = 1.0 * keys() * line;
      counts.instructions += elements * loader.instructions;
      counts.storageTraffic += elements * loader.bytes;
      counts.cacheLookups += elements / kHalves * loader.lookups(line / kHalves);
    }
    return counts;
  }

  [[nodiscard]] int liveRegisters(const LoopNest& nest, const Target& target) const override {
    const int operands = (rows() / subgroups_ + matrix_[1]) * matrix_[2] / 2 / subgroupSize(target);
    const int copies = target.profile.keepsTemporaries ? 2 : 1;
    return kBaseRegisters + 12 + logitRegisters(nest) +
           copies * (heldRegisters(nest, target) + operands);
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& target) const override {
    enableMatrices(shader, target);
    shader.enable("f16");
    shader.constant("THREADS", threads(target));
    shader.constant("SUBGROUPS", subgroups_);
    shader.constant("TILE_ROWS", rows());
    shader.constant("TILE_COLUMNS", columns());
    shader.constant("TILE_KEYS", keys());
    shader.constant("MATRIX_M", matrix_[0]);
    shader.constant("MATRIX_N", matrix_[1]);
    shader.constant("MATRIX_K", matrix_[2]);
    shader.constant("SCORE_PADDING", padding_[0]);
    shader.constant("WEIGHT_PADDING", padding_[1]);
    shader.flag("UNROLL_KEYS", unroll_ >= 1);
    shader.flag("UNROLL_ROUNDS", unroll_ >= 2);
    shader.flag("IN_STRIPS", alignsMatrices(target.caps));
    addLogits(shader, nest);
    for (const Operand operand : {kQuery, kKey, kValue})
      shader.addLoader(operand, headLoader(nest, operand, kHalves));
    addSoftmax(shader, nest, kPeakInF16);
    shader.include("attention/matrix_shapes");
    for (const char* tile : {"score", "weight", kKey.name, kValue.name})
      shader.include("attention/matrix_tile", tile);
    shader.include("attention/tile_keys", kKey.name);
    shader.include("attention/tile_keys", kValue.name);
    shader.include("attention/subgroup_matrix");
    shader.include("matrix/entry");
  }

 private:
  [[nodiscard]] MatrixConfig config() const {
    return {DType::f16, DType::f32, matrix_[0], matrix_[1], matrix_[2]};
  }
  [[nodiscard]] int rows() const { return tile_[0]; }
  [[nodiscard]] int columns() const { return tile_[1]; }
  [[nodiscard]] int keys() const { return tile_[2]; }
  /// Returns the head size of Q and K, in whole matrices.
  [[nodiscard]] int depth(const LoopNest& nest) const {
    return static_cast<int>(roundUp(AttentionAttributes::of(nest).headSize, matrix_[2]));
  }
  [[nodiscard]] int threads(const Target& target) const {
    return subgroups_ * subgroupSize(target);
  }
  /// Counts a thread's share of the queries, the sums, the scores and the prefetched tiles.
  [[nodiscard]] int heldRegisters(const LoopNest& nest, const Target& target) const {
    int registers = rows() * (depth(nest) / 2 + columns() + keys()) / threads(target);
    for (const Operand operand : {kKey, kValue}) {
      const int runs = keys() * (operand == kKey ? depth(nest) : columns()) / kHalves;
      registers += static_cast<int>(ceilDiv(runs, threads(target))) *
                   runRegisters(nest, operand, headLoader(nest, operand, kHalves));
    }
    return registers;
  }

  std::array<int, 3> tile_;  ///< Queries, output columns and keys.
  int subgroups_;
  std::array<int, 3> matrix_;
  std::array<int, 2> padding_{1, 1};  ///< Vectors after each row of the scores, and of the weights.
  /// 1 unrolls a tile's keys, and 2 also the rounds in which the queries enter and the sums leave.
  int unroll_;
};

bool suitsAttention(const MatrixConfig& config) {
  return config.input == DType::f16 && config.result == DType::f32;
}

std::string whyNoMatrixAttention(const LoopNest& lowered, const Target& target) {
  if (std::string why = whyNoMatrices(target); !why.empty()) return why;
  if (!target.caps.shaderF16) return "f16 matrices need the feature shader-f16";
  if (std::ranges::none_of(offeredMatrices(target.caps), suitsAttention))
    return "the device has no matrices of f16 with f32 sums";
  if (!lowered.fitsF16(kQuery) || !lowered.fitsF16(kKey) || !lowered.fitsF16(kValue))
    return "f16 matrices would narrow an f32 input, which needs precision.f16Inputs";
  return {};
}

void addMatrixTiles(Kernels& kernels, const LoopNest& lowered, const MatrixConfig& config,
                    int columns, const Target& target) {
  const int lanes = subgroupSize(target);
  const auto add = [&](bool headsAlongM, int rows, int subgroups) {
    for (const int keys : {config.k, 2 * config.k, 4 * config.k}) {
      const int unroll = columns > kMostRolledRounds * keys ? 2 : 1;
      kernels.push_back(
          std::make_unique<MatrixAttention>(headsAlongM, std::array{rows, columns, keys}, subgroups,
                                            config, target.profile.unrollsK ? unroll : 0));
    }
  };
  // A row's softmax takes one thread, or two.
  for (const int rows : {lanes, lanes / 2}) {
    for (const int subgroups : {2, 4, 8}) {
      if (rows % config.m == 0) add(false, rows * subgroups, subgroups);
    }
  }
  if (config.m < lanes / 2) add(false, 4 * config.m, 4);
  const std::int64_t group = AttentionAttributes::of(lowered).group;
  if (group >= config.m / 2) add(true, config.m, 1);
  if (group > config.m) add(true, 2 * config.m, 2);
}

Kernels matrixAttentionCandidates(const LoopNest& lowered, const Target& target) {
  const std::int64_t valueSize = lowered.n().value;
  Kernels kernels;
  for (const MatrixConfig& config : offeredMatrices(target.caps)) {
    if (!suitsAttention(config) || isOutdone(config, target)) continue;
    int before = 0;
    // A tile that is narrower than V's head computes the scores again for each part of it.
    for (const int widest : {256, 128, 64}) {
      const auto columns =
          static_cast<int>(roundUp(ceilDiv(valueSize, ceilDiv(valueSize, widest)), config.n));
      if (std::exchange(before, columns) != columns)
        addMatrixTiles(kernels, lowered, config, columns, target);
    }
  }
  return kernels;
}

}  // namespace

const Family kMatrixAttention{kMatrixPrefix, whyNoMatrixAttention, matrixAttentionCandidates};

}  // namespace wgemm

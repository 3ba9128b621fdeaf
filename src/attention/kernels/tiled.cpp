// Attention with no optional feature. Both of its products run on the tiled family's multiply core,
// through the same workgroup memory, so a tile has as many keys as output columns.
#include "gemm/kernels/tiled.h"

#include <numeric>

#include "attention/kernels/attention_kernel.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

/// Other counts of threads than a power of two leave lanes or schedulers idle. On an H200 such
/// tiles took 4% to 40% longer than their work explains.
constexpr double kUnevenThreads = 1.2;

class TiledAttention final : public AttentionKernel {
 public:
  explicit TiledAttention(Tiled product) : AttentionKernel(false), product_(std::move(product)) {}

  [[nodiscard]] std::string_view family() const override { return kTiledAttention.name; }
  std::vector<Setting> settings() override {
    std::vector<Setting> all = product_.settings();
    all.push_back(mappingSetting());
    return all;
  }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& nest,
                                           const Target& target) const override {
    const LoopNest scores = scoreProduct(nest);
    if (std::string why = product_.whyUnsupported(scores, target); !why.empty()) return why;
    const Geometry tile = product_.geometry(scores, target);
    if (product_.group(kB) != 4) return "a thread's columns do not come in fours";
    if (tile.k % 4 != 0 || tile.n % tile.k != 0 || tile.n % 8 != 0)
      return "its depth does not divide its keys into whole runs";
    const int threadsInRow = tile.n / product_.block()[1];
    if (threadsInRow % ceilDiv(threadsInRow, tile.k) != 0)
      return "the threads of a row cannot take even turns with the lines of its tile";
    if (tile.n / valueLoader(nest).run > tile.threads) return "its threads are too few to fetch V";
    return {};
  }

  [[nodiscard]] Geometry geometry(const LoopNest& nest, const Target& target) const override {
    Geometry geometry = product_.geometry(scoreProduct(nest), target);
    geometry.k = geometry.n;
    geometry.accumulators *= 2;
    geometry.flopsPerPoint = flopsPerPoint(nest);
    return geometry;
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& nest, const Target& target) const override {
    const LoopNest scores = scoreProduct(nest);
    const Geometry tile = product_.geometry(scores, target);
    // A step of the second product does about the work of one of the first.
    const auto steps =
        static_cast<double>(ceilDiv(scores.k().value, tile.k) + ceilDiv(tile.n, tile.k));
    OpCounts counts = product_.opCounts(scores, target);
    for (double* count : {&counts.multiplies, &counts.instructions, &counts.workgroupTraffic,
                          &counts.storageTraffic, &counts.cacheLookups}) {
      *count *= steps;
    }
    // The scores and the sums are never multiplied into at once, so they share some temporaries.
    counts.registers += softmaxRegisters(tile) - 8;
    // Each thread takes the largest logit of each other thread of its rows, at a read for every
    // two.
    const double threadsInRow = 1.0 * tile.n / product_.block()[1];
    counts.instructions +=
        tile.m * (tile.n * (instructionsPerScore(nest) + 2) + 1.5 * threadsInRow * threadsInRow);
    if (!isPowerOfTwo(tile.threads)) counts.multiplies *= kUnevenThreads;
    counts.laterReads = 2 * steps;
    counts.leastThreads = kLeastThreads;
    counts.burstBytes = {1024, 1024};
    return counts;
  }

  [[nodiscard]] int liveRegisters(const LoopNest& nest, const Target& target) const override {
    const LoopNest scores = scoreProduct(nest);
    const int registers = product_.liveRegisters(scores, target) +
                          softmaxRegisters(product_.geometry(scores, target));
    // The logits of up to two rows are worked on at once. Where registers are few, compilers also
    // run out of them as they widen a run of f16, or compare positions.
    int ofRow = logitRegisters(nest) / 2;
    if (target.profile.rollsTileLoop) {
      const auto& attributes = AttentionAttributes::of(nest);
      const bool widens =
          std::min({nest[kQuery].bits(), nest[kKey].bits(), nest[kValue].bits()}) < 32;
      ofRow += (widens ? 4 : 0) + (attributes.left || attributes.right ? 2 : 0);
    }
    return registers + ofRow * std::min(product_.block()[0], 2);
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& target) const override {
    // V is the b of the second product, and is addressed as one.
    shader.addLoader(kValue, valueLoader(nest));
    shader.constant("V_STACK", 1);
    shader.constant("V_INTERLEAVE", 1);
    shader.constant("V_SPREAD", 1);
    shader.include("stage/operand", kValue.name);
    addLogits(shader, nest);
    product_.writeMainloop(shader, scoreProduct(nest), target);
    addSoftmax(shader, nest);
    shader.include("attention/tiled");
    shader.flag("SPARES_REGISTERS", target.profile.rollsTileLoop);
    // Mesa would start the reads of all of a row's threads at once, and spill them.
    if (!target.profile.unrollsK) shader.keepRolled("other");
  }

 private:
  static Loader valueLoader(const LoopNest& nest) {
    Loader loader = headLoader(nest, kValue, 4);
    loader.alongK = false;
    return loader;
  }
  /// Counts what a thread keeps beside the first product: the output's sums and the rows' softmax.
  [[nodiscard]] int softmaxRegisters(const Geometry& tile) const {
    return tile.accumulators + 2 * product_.block()[0] + 4;
  }

  Tiled product_;
};

struct AttentionBlock {
  int rows, blockM, blockN;
};
constexpr std::array<AttentionBlock, 8> kAttentionBlocks{{{128, 8, 8},
                                                          {64, 8, 8},
                                                          {64, 4, 8},
                                                          {64, 8, 4},
                                                          {64, 4, 4},
                                                          {32, 4, 4},
                                                          {32, 2, 4},
                                                          {16, 1, 4}}};

/// Blocks with this many sums fill the registers, so a unit runs few subgroups. Those must then
/// divide evenly among its four schedulers.
constexpr int kLargeBlock = 64;
constexpr int kFourSubgroups = 128;
/// Wide blocks fit heads such as 40 and 80 exactly, with a power of two of threads in a row.
constexpr int kWideRows = 4, kLeastWide = 12, kMostWide = 20;

/// Where registers are few, a larger workgroup leaves each thread less than the profile's budget.
constexpr int kMostThreadsOnBudget = 256;

void addAttentionTiles(Kernels& kernels, int width, const Profile& profile) {
  const Mainloop loop{.unroll = profile.unrollsK ? kUnrollK : kUnrollBlock};
  const auto add = [&](int rows, int columns, int depth, int blockM, int blockN) {
    const int threads = rows / blockM * (columns / blockN);
    if (blockM * blockN >= kLargeBlock && threads % kFourSubgroups != 0) return;
    if (profile.registerBudget != Profile::kNoBudget && threads > kMostThreadsOnBudget) return;
    kernels.push_back(
        std::make_unique<TiledAttention>(Tiled({rows, columns, depth}, {blockM, blockN}, 1, loop)));
  };
  const auto columns = static_cast<int>(std::max<std::int64_t>(roundUp(width, 16), 32));
  for (const auto& [rows, blockM, blockN] : kAttentionBlocks) {
    add(rows, columns, 16, blockM, blockN);
    // A tile this wide has a unit to itself anyway, so it may as well take fewer steps.
    if (columns > 128) add(rows, columns, 32, blockM, blockN);
  }
  const auto blockOf = [&](int inRow) {
    return static_cast<int>(roundUp(ceilDiv(width, inRow), 4));
  };
  int inRow = 2;
  while (blockOf(inRow) > kMostWide) inRow *= 2;
  const int blockN = blockOf(inRow);
  if (blockN < kLeastWide) return;
  for (const int threads : {kFourSubgroups, 2 * kFourSubgroups}) {
    add(threads / inRow * kWideRows, inRow * blockN, std::gcd(inRow * blockN, 16), kWideRows,
        blockN);
  }
}

Kernels tiledAttentionCandidates(const LoopNest& lowered, const Target& target) {
  const std::int64_t valueSize = lowered.n().value;
  Kernels kernels;
  int before = 0;
  // A tile that is narrower than V's head computes the scores again for each part of it.
  for (const int widest : {256, 128, 64, 32}) {
    const auto width = static_cast<int>(ceilDiv(valueSize, ceilDiv(valueSize, widest)));
    if (std::exchange(before, width) != width) addAttentionTiles(kernels, width, target.profile);
  }
  return kernels;
}

}  // namespace

const Family kTiledAttention{"tiled", alwaysSupported, tiledAttentionCandidates};

}  // namespace wgemm

#include "gemm/kernels/tiled.h"

#include <numeric>

#include "kernels/budget.h"
#include "support/fail.h"

namespace wgemm {

std::vector<Setting> Tiled::settings() {
  std::vector<Setting> all{{"tile", tile_},
                           {"block", block_, 1, 20},
                           {"vector", {&vector_, 1}, 1, 4},
                           {"pad", {&padding_, 1}, 0, 4}};
  loop_.addSettings(all);
  return all;
}

std::string Tiled::whyUnsupported(const LoopNest& product, const Target& /*target*/) const {
  if (tile_[0] % block_[0] != 0 || tile_[1] % block_[1] != 0) {
    return "its block does not divide its tile";
  }
  if (isGated(product) && group(kB) < 2) return "a thread of it has no gate beside its value";
  if (loop_.unroll == kUnrollK && tile_[2] > 128) return "its tile is too deep to unroll";
  return staging(product).whyUnsupported();
}

Geometry Tiled::geometry(const LoopNest& product, const Target& target) const {
  const Staging stage = staging(product);
  int rowElements = 0;
  for (const Operand operand : {kA, kB}) {
    rowElements +=
        stage.outer(operand) + (stage.loader(operand).alongK ? padding_ * group(operand) : 0);
  }
  return {.m = tile_[0],
          .n = tile_[1],
          .k = tile_[2],
          .threads = threads(),
          .accumulators = block_[0] * block_[1],
          .workgroupBytes = tile_[2] * rowElements * (sumsInF16(product, target) ? 2 : 4)};
}

OpCounts Tiled::opCounts(const LoopNest& product, const Target& /*target*/) const {
  const Staging stage = staging(product);
  OpCounts counts = stage.opCounts(loop_);
  counts.mainloop = OpCounts::kTiled;
  const double steps = static_cast<double>(threads()) * tile_[2];
  const int sums = block_[0] * block_[1];
  const int reads = block_[0] / group(kA) + block_[1] / group(kB);
  counts.registers += sums + 2 * (block_[0] + block_[1]) - 8;
  counts.multiplies = steps * sums;
  counts.instructions += steps * reads;
  // Neighbouring threads read the same groups, and are served together.
  counts.workgroupTraffic = steps * (block_[0] + block_[1]) * 2;
  for (const Operand operand : {kA, kB}) {
    const double elements = stage.outer(operand) * tile_[2];
    const bool transposes = stage.loader(operand).alongK;
    counts.instructions +=
        elements * ((transposes ? 1 : 0.25) + (product[operand].bits() == 16 ? 1 : 0));
    counts.workgroupTraffic +=
        elements * 4 * (transposes ? (padding_ > 0 ? 2 : tile_[2] / 4.0) : 1);
  }
  counts.epilogueInstructions = threads() * (120.0 + 4 * sums);
  counts.outputRun = group(kB);
  return counts;
}

void Tiled::writeMainloop(ShaderBuilder& shader, const LoopNest& product,
                          const Target& target) const {
  shader.constant("BLOCK_M", block_[0]);
  shader.constant("BLOCK_N", block_[1]);
  shader.constant("A_GROUP", group(kA));
  shader.constant("B_GROUP", group(kB));
  shader.constant("PADDING", padding_);
  shader.constant("STRIP", std::gcd(tile_[1] / block_[1], 8));
  shader.addSumType(sumsInF16(product, target));
  const Staging stage = staging(product);
  Mainloop loop = loop_;
  loop.rolled = target.profile.rollsTileLoop && loop.prefetch == kWithinStep && loop.leave == 0 &&
                loop.unroll == kUnrollBlock;
  stage.writeShader(shader, "stage/k_major", {put(stage, kA), put(stage, kB)}, loop);
  shader.include("multiply/thread_block");
  shader.include("multiply/tiled_block");
}

void Tiled::writeShader(ShaderBuilder& shader, const LoopNest& product,
                        const Target& target) const {
  writeMainloop(shader, product, target);
  shader.include("multiply/tiled");
  addEpilogue(shader, product, group(kB));
}

int Tiled::liveRegisters(const LoopNest& product, const Target& /*target*/) const {
  return kBaseRegisters + block_[0] * block_[1] + block_[0] + block_[1] +
         staging(product).liveRegisters(product);
}

int Tiled::group(Operand operand) const {
  return std::gcd(block_[operand == kA ? 0 : 1], std::gcd(vector_, 4));
}

Staging::Put Tiled::put(const Staging& stage, Operand operand) const {
  const int stack = stage.loader(operand).alongK ? 4 : 1;
  const int passes = stage.evenPasses(operand);
  const bool whole = group(operand) == 4 && (stack == 1 || (passes > 0 && passes % stack == 0));
  return whole ? Staging::Put{"stage/put_groups", stack} : Staging::Put{"stage/put_singly"};
}

namespace {

struct BlockedTile {
  int tileM, tileN, blockM, blockN;
};
constexpr std::array<BlockedTile, 19> kBlockedTiles{{
    {128, 128, 8, 8}, {128, 128, 8, 16}, {256, 128, 8, 16}, {128, 64, 8, 8}, {64, 128, 8, 8},
    {128, 64, 8, 4},  {64, 128, 4, 8},   {64, 64, 8, 4},    {64, 64, 4, 8},  {64, 64, 4, 4},
    {128, 32, 8, 4},  {32, 128, 4, 8},   {64, 32, 4, 4},    {32, 64, 4, 4},  {16, 64, 2, 4},
    {32, 32, 4, 4},   {16, 128, 4, 4},   {16, 128, 8, 4},   {16, 32, 2, 4},
}};
/// They keep the largest block where one side of the output is no multiple of 128.
constexpr std::array<BlockedTile, 2> kLongTiles{{{64, 256, 8, 16}, {256, 64, 8, 16}}};
constexpr std::array<BlockedTile, 5> kDeepTiles{
    {{32, 64, 4, 4}, {32, 32, 2, 4}, {16, 64, 2, 4}, {16, 32, 2, 4}, {16, 16, 2, 2}}};
constexpr int kTightBudget = 64;
constexpr std::array<BlockedTile, 2> kLeanTiles{{{32, 64, 2, 4}, {32, 32, 2, 2}}};

/// Past this depth, stores take too little of a product's time to matter.
constexpr std::int64_t kShallowK = 128;

Kernels tiledCandidates(const LoopNest& lowered, const Target& target) {
  const Mainloop loop{.unroll = target.profile.unrollsK ? kUnrollK : kUnrollBlock};
  // Outputs that are stored singly, as attention's scores often are, write each sector once for
  // each output of a run. So shorter runs can win.
  const bool triesPairs = storesPerQuad(lowered) == 4 && lowered.k().value <= kShallowK;
  Kernels kernels;
  for (const auto& [tileM, tileN, blockM, blockN] : kBlockedTiles) {
    for (const int tileK : {8, 16, 32}) {
      // Without its padding, a tile that is just too large may fit.
      const bool tight = std::int64_t{4} * (tileM + tileN) * tileK ==
                         target.caps.limits.maxComputeWorkgroupStorageSize;
      for (int vector = 4; vector >= (triesPairs ? 2 : 4); vector /= 2) {
        kernels.push_back(std::make_unique<Tiled>(std::array{tileM, tileN, tileK},
                                                  std::array{blockM, blockN}, tight ? 0 : 1, loop,
                                                  vector));
      }
    }
  }
  const auto add = [&](std::span<const BlockedTile> tiles, int tileK) {
    for (const auto& [tileM, tileN, blockM, blockN] : tiles) {
      kernels.push_back(std::make_unique<Tiled>(std::array{tileM, tileN, tileK},
                                                std::array{blockM, blockN}, 1, loop));
    }
  };
  add(kLongTiles, 16);
  // A small product is bound by latency, so it wants many workgroups that each take few steps.
  add(kDeepTiles, 64);
  // Gathering an image's patches can leave a tight budget room for no other tile.
  if (target.profile.registerBudget <= kTightBudget) add(kLeanTiles, 16);
  return kernels;
}

}  // namespace

const Family kTiled{"tiled", alwaysSupported, tiledCandidates};

}  // namespace wgemm

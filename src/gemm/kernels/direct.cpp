// Each thread keeps a block of accumulators, and reads its operands straight from storage. That
// suits devices whose workgroup memory is no faster than their cache.
#include <algorithm>

#include "gemm/kernels/gemm_kernel.h"
#include "kernels/budget.h"
#include "support/fail.h"

namespace wgemm {
namespace {

constexpr std::string_view kDirectWithSubgroups = "direct:subgroups=1";

class Direct final : public GemmKernel {
 public:
  Direct(std::array<int, 2> tile, std::array<int, 2> block, bool subgroups)
      : tile_(tile), block_(block), subgroups_(subgroups ? 1 : 0) {}

  [[nodiscard]] std::string_view family() const override { return kDirect.name; }
  std::vector<Setting> settings() override {
    return {{"tile", tile_},
            {"block", block_, 1, 16},
            {"subgroups", {&subgroups_, 1}, 0, 1},
            {"unroll", {&unroll_, 1}, 0, 1}};
  }
  [[nodiscard]] std::string needs() const override {
    return std::string(subgroups_ != 0 ? kDirectWithSubgroups : "");
  }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& /*product*/,
                                           const Target& target) const override {
    if (subgroups_ != 0 && !target.caps.subgroups) return "the device lacks the feature subgroups";
    if (tile_[0] % (2 * block_[0]) != 0 || tile_[1] % (2 * block_[1]) != 0) {
      return "its tile is no even number of blocks";
    }
    if (block_[0] % parts() != 0 || block_[1] % (4 * parts()) != 0) {
      return fmt::format("its block is no multiple of {}x{}", parts(), 4 * parts());
    }
    return {};
  }

  [[nodiscard]] Geometry geometry(const LoopNest& product,
                                  const Target& /*target*/) const override {
    return {.m = tile_[0],
            .n = tile_[1],
            .k = depth(product),
            .threads = threads(),
            .accumulators = block_[0] * block_[1]};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product,
                                  const Target& /*target*/) const override {
    const int steps = depth(product);
    const int sums = block_[0] * block_[1];
    OpCounts counts{.registers = 24 + sums + (block_[0] + block_[1]) * steps,
                    .multiplies = static_cast<double>(threads()) * steps * sums,
                    .instructions = threads() * 12.0,
                    .epilogueInstructions = threads() * (100.0 + 4 * sums)};
    for (const Operand operand : {kA, kB}) {
      const Loader load = loader(product, operand);
      const double fetched = static_cast<double>(threads()) * part(operand) * steps;
      const int decode = product[operand].bits() == 16 ? 1 : 0;
      counts.instructions += fetched * (load.instructions + decode + 2 * subgroups_);
      // The nearest cache is about as fast as workgroup memory, and gives whole sectors.
      counts.workgroupTraffic += fetched * load.bytes * 2;
      counts.storageTraffic += tile_[axisOf(operand)] * steps * load.bytes * 2;
      counts.cacheLookups += fetched / load.run * load.lookups(4);
      counts.burstBytes[axisOf(operand)] =
          (load.alongK ? steps : tile_[axisOf(operand)]) * load.bytes;
    }
    return counts;
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& /*target*/) const override {
    shader.unrolled = unroll_ != 0;
    shader.constant("A_TILE", tile_[0]);
    shader.constant("B_TILE", tile_[1]);
    shader.constant("A_BLOCK", block_[0]);
    shader.constant("B_BLOCK", block_[1]);
    shader.constant("PARTS", parts());
    shader.constant("DEPTH", depth(product));
    shader.addRaggedFlag(depth(product));
    for (const Operand operand : {kA, kB}) {
      shader.addLoader(operand, loader(product, operand));
      shader.include("stage/in_registers", operand.name);
    }
    shader.include("multiply/direct");
    shader.addExchange(subgroups_ != 0);
    addEpilogue(shader, product, 4);
  }

  [[nodiscard]] int liveRegisters(const LoopNest& product,
                                  const Target& /*target*/) const override {
    const int steps = depth(product);
    int registers = kBaseRegisters + block_[0] * block_[1];
    for (const Operand operand : {kA, kB}) {
      const Loader load = loader(product, operand);
      const int block = block_[axisOf(operand)];
      const int cursors = load.alongK ? block : block / load.run;
      registers +=
          cursors * cursorRegisters(product, operand, load) +
          block * steps / load.run * std::max(runRegisters(product, operand, load), load.run);
    }
    return registers;
  }

 private:
  static std::size_t axisOf(Operand operand) { return operand == kA ? 0 : 1; }
  [[nodiscard]] int threads() const { return tile_[0] / block_[0] * (tile_[1] / block_[1]); }
  [[nodiscard]] int parts() const { return subgroups_ + 1; }
  /// The rows or columns that a thread fetches for itself.
  [[nodiscard]] int part(Operand operand) const { return block_[axisOf(operand)] / parts(); }

  [[nodiscard]] Loader loader(const LoopNest& product, Operand operand) const {
    const Loader best = chooseLoader(product, operand);
    if (best.alongK || part(operand) % best.run == 0) return best;
    return chooseLoader(product, operand, {.mustRunAlongK = true});
  }
  /// One step along k: a whole number of either operand's runs.
  [[nodiscard]] int depth(const LoopNest& product) const {
    const auto runAlongK = [&](Operand operand) {
      const Loader load = loader(product, operand);
      return load.alongK ? load.run : 4;
    };
    return std::max(runAlongK(kA), runAlongK(kB));
  }

  std::array<int, 2> tile_;
  std::array<int, 2> block_;
  int subgroups_;
  int unroll_ = 1;
};

Kernels directCandidates(const LoopNest& /*lowered*/, const Target& target) {
  Kernels kernels;
  for (const auto& block : {std::array{2, 8}, std::array{4, 8}, std::array{8, 8}}) {
    for (const int rows : {8, 16}) {
      const std::array tile{rows * block[0], 8 * block[1]};
      kernels.push_back(std::make_unique<Direct>(tile, block, false));
      if (target.caps.subgroups) kernels.push_back(std::make_unique<Direct>(tile, block, true));
    }
  }
  return kernels;
}

}  // namespace

const Family kDirect{"direct", alwaysSupported, directCandidates};

}  // namespace wgemm

// Attention for a few queries, which is bandwidth-bound. Keys and values go from storage straight
// to registers, and each serves all the rows of its workgroup.
#include <bit>

#include "attention/kernels/attention_kernel.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

class DecodeAttention final : public AttentionKernel {
 public:
  DecodeAttention(bool headsAlongM, int rows, std::array<int, 2> lanes, int keys, bool prefetch)
      : AttentionKernel(headsAlongM),
        rows_(rows),
        lanes_(lanes),
        keys_(keys),
        prefetch_(prefetch ? 1 : 0) {}

  [[nodiscard]] std::string_view family() const override { return kDecodeAttention.name; }
  std::vector<Setting> settings() override {
    return {{"rows", {&rows_, 1}, 1, 8},
            {"lanes", lanes_, 1, 64},
            {"keys", {&keys_, 1}, 4, 16},
            {"prefetch", {&prefetch_, 1}, 0, 1},
            mappingSetting()};
  }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& nest,
                                           const Target& /*target*/) const override {
    if (keys_ % 4 != 0) return "its keys are no multiple of 4";
    if (teamQuads() > headLanes()) return "a team has fewer lanes than quads of scores";
    if (std::max(keyElements(nest), valueElements(nest)) > kMostElements)
      return "a team has too few lanes for the head size";
    return {};
  }

  [[nodiscard]] Geometry geometry(const LoopNest& nest, const Target& /*target*/) const override {
    const int quads = teams() * std::max(teamQuads() * (headLanes() + 1), columns(nest) / 4);
    return {.m = rows_,
            .n = columns(nest),
            .k = teams() * keys_,
            .threads = threads(),
            .accumulators = rows_ * valueElements(nest),
            .workgroupBytes = 16 * (quads + teams() * teamQuads()) +
                              static_cast<int>(roundUp(std::int64_t{8} * teams() * rows_, 16)),
            .flopsPerPoint = flopsPerPoint(nest)};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& nest, const Target& target) const override {
    const double scores = 1.0 * threads() * keys_ * rows_;
    // NVIDIA's compiler takes more registers for this loop than for a product's, and keeps what is
    // prefetched twice. At the end, the teams are joined one by one for each row.
    OpCounts counts{.registers = 5 * (liveRegisters(nest, target) + prefetch_ * inFlight(nest)) / 4,
                    .multiplies = scores * (keyElements(nest) + valueElements(nest)),
                    .instructions = threads() * (40.0 + rows_ * (6 + valueElements(nest))) +
                                    scores * (6 + instructionsPerScore(nest) / headLanes()),
                    .workgroupTraffic = scores * 10,
                    .laterReads = prefetch_ != 0 ? 0.0 : 1.0,
                    .epilogueInstructions =
                        threads() * (150.0 + rows_ * (10 + 4 * teams() + 2 * keyElements(nest)))};
    for (const Operand operand : {kKey, kValue}) {
      const Loader loader = headLoader(nest, operand, run(nest));
      const double elements = 1.0 * threads() * keys_ * elementsOf(nest, operand);
      counts.instructions += elements * (loader.instructions + (loader.bytes < 4 ? 1 : 0));
      counts.storageTraffic += kFarCacheCost * elements * loader.bytes;
      counts.cacheLookups += elements / loader.run * loader.lookups(headLanes());
    }
    return counts;
  }

  [[nodiscard]] int liveRegisters(const LoopNest& nest, const Target& /*target*/) const override {
    // The logits are made four at a time, while the values are in flight.
    return kBaseRegisters + 3 * logitRegisters(nest) + inFlight(nest) +
           rows_ * (keyElements(nest) + valueElements(nest) + keys_ + 2);
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& /*target*/) const override {
    shader.constant("THREADS", threads());
    shader.constant("ROWS", rows_);
    shader.constant("LANES", headLanes());
    shader.constant("TEAM_KEYS", keys_);
    shader.constant("B_RUNS", keyElements(nest) / run(nest));
    shader.constant("V_RUNS", valueElements(nest) / run(nest));
    shader.flag("PREFETCH", prefetch_ != 0);
    addLogits(shader, nest);
    for (const Operand operand : {kQuery, kKey, kValue})
      shader.addLoader(operand, headLoader(nest, operand, run(nest)));
    addSoftmax(shader, nest);
    shader.include("attention/team_keys", kKey.name);
    shader.include("attention/team_keys", kValue.name);
    shader.include("attention/parts");
    shader.include("attention/decode");
  }

  /// All three operands have runs of one length, which is 16 bytes of the narrowest.
  static int run(const LoopNest& nest) {
    return 128 / std::min({nest[kQuery].bits(), nest[kKey].bits(), nest[kValue].bits()});
  }

 private:
  static constexpr int kMostElements = 32;
  /// No workgroup finds a key in its unit's own cache, and the shared one is this many times
  /// slower.
  static constexpr double kFarCacheCost = 6;

  [[nodiscard]] int teams() const { return lanes_[0]; }
  [[nodiscard]] int headLanes() const { return lanes_[1]; }
  [[nodiscard]] int threads() const { return teams() * headLanes(); }
  [[nodiscard]] int teamQuads() const { return rows_ * keys_ / 4; }
  /// Counts the elements of a key or a value that one thread takes.
  [[nodiscard]] int elementsOf(const LoopNest& nest, Operand operand) const {
    const std::int64_t size =
        operand == kKey ? AttentionAttributes::of(nest).headSize : nest.n().value;
    return static_cast<int>(roundUp(ceilDiv(size, headLanes()), run(nest)));
  }
  [[nodiscard]] int keyElements(const LoopNest& nest) const { return elementsOf(nest, kKey); }
  [[nodiscard]] int valueElements(const LoopNest& nest) const { return elementsOf(nest, kValue); }
  /// Counts the registers of the keys and values that are being read.
  [[nodiscard]] int inFlight(const LoopNest& nest) const {
    const auto fetched = [&](Operand operand) {
      const Loader loader = headLoader(nest, operand, run(nest));
      return keys_ * elementsOf(nest, operand) / loader.run * runRegisters(nest, operand, loader);
    };
    return prefetch_ != 0 ? fetched(kKey) + fetched(kValue)
                          : std::max(fetched(kKey), fetched(kValue));
  }
  [[nodiscard]] int columns(const LoopNest& nest) const {
    return headLanes() * valueElements(nest);
  }

  int rows_;
  /// The teams, which take different keys, and the threads of a team, which share a head.
  std::array<int, 2> lanes_;
  int keys_;  ///< Of a team, in each step.
  int prefetch_;
};

Kernels decodeCandidates(const LoopNest& lowered, const Target& /*target*/) {
  const auto& attributes = AttentionAttributes::of(lowered);
  const std::int64_t headSize = std::max<std::int64_t>(attributes.headSize, lowered.n().value);
  const auto runs = static_cast<unsigned>(ceilDiv(headSize, DecodeAttention::run(lowered)));
  const int headLanes = std::max(static_cast<int>(std::bit_ceil(runs)), 8);
  const bool byHeads = attributes.group > 1;
  const std::int64_t allRows = byHeads ? attributes.group : lowered.m().value;
  Kernels kernels;
  int before = 0;
  for (const int mostRows : {1, 2, 4, 8}) {
    // Tiles share the rows evenly, so that a group of 7 takes 7 rows or 4, and one of 3 takes 3.
    const std::int64_t some = std::max<std::int64_t>(allRows, 1);
    const auto rows = static_cast<int>(ceilDiv(some, ceilDiv(some, mostRows)));
    if (std::exchange(before, rows) == rows) continue;
    for (const int threads : {128, 256}) {
      for (const bool prefetch : {false, true}) {
        kernels.push_back(std::make_unique<DecodeAttention>(
            byHeads, rows, std::array{threads / headLanes, headLanes}, 4, prefetch));
      }
    }
  }
  return kernels;
}

}  // namespace

const Family kDecodeAttention{"decode", alwaysSupported, decodeCandidates};

}  // namespace wgemm

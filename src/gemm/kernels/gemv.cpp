// Multiplies a few rows by a large b, which is bandwidth-bound. Transposed, it serves a few
// columns.
#include <algorithm>

#include "gemm/kernels/gemm_kernel.h"
#include "kernels/budget.h"
#include "support/fail.h"

namespace wgemm {
namespace {

constexpr std::string_view kGemvWithSubgroups = "gemv:subgroups=1";

class Gemv final : public GemmKernel {
 public:
  Gemv(int rows, std::array<int, 2> lanes, int depth, int codes, bool subgroups, bool transposed)
      : rows_(rows),
        lanes_(lanes),
        depth_(depth),
        codes_(codes),
        subgroups_(subgroups ? 1 : 0),
        transposed_(transposed ? 1 : 0) {}

  [[nodiscard]] std::string_view family() const override { return kGemv.name; }
  std::vector<Setting> settings() override {
    return {{"rows", {&rows_, 1}, 1, 16},
            {"columns", {&columns_, 1}, 4, 16},
            {"lanes", lanes_},
            {"depth", {&depth_, 1}, 1, 8},
            {"codes", {&codes_, 1}, 8, 64},
            {"subgroups", {&subgroups_, 1}, 0, 1},
            {"transposed", {&transposed_, 1}, 0, 1},
            {"unroll", {&unroll_, 1}, 0, 1}};
  }
  [[nodiscard]] const Mapping& mapping() const override {
    return transposed_ != 0 ? kTransposed : kPlain;
  }
  [[nodiscard]] std::string needs() const override {
    return std::string(subgroups_ != 0 ? kGemvWithSubgroups : "");
  }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& target) const override {
    if (subgroups_ != 0 && !target.caps.subgroups) return "the device lacks the feature subgroups";
    if (transposed_ != 0 && !canTranspose(product)) return "gates must lie along its columns";
    if (!std::ranges::all_of(std::array{lanes_[0], lanes_[1], columns_, codes_}, isPowerOfTwo)) {
      return "its lanes, columns and codes are not all powers of two";
    }
    return {};
  }

  [[nodiscard]] Geometry geometry(const LoopNest& product, const Target& target) const override {
    const auto [a, b] = loaders(product);
    const auto [lanesK, lanesN] = lanes(b, target);
    return {.m = rows_,
            .n = lanesN * columns(b),
            .k = depth_ * lanesK * a.run,
            .threads = lanesK * lanesN,
            .accumulators = rows_ * columns(b),
            .workgroupBytes = lanesK * lanesN * columns(b) * 4};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product, const Target& target) const override {
    const auto [a, b] = loaders(product);
    const auto [lanesK, lanesN] = lanes(b, target);
    const int threads = lanesK * lanesN;
    const double ofA = static_cast<double>(depth_) * a.run * rows_;
    const double ofB = static_cast<double>(depth_) * a.run * columns(b);
    const auto decode = [&](Operand operand) { return product[operand].bits() == 16 ? 1 : 0; };
    const bool inK = isAbreastInK(b);
    const int exchanged = subgroups_ != 0 ? target.caps.subgroupMinSize / (inK ? 1 : lanesN) : 1;
    const int together = std::clamp(exchanged, 1, lanesK);
    const int serialSums = lanesK / together;
    // Neighbouring threads follow b's runs. Those with the same k share their reads of a.
    // A block's line is two runs long.
    const int abreast = b.isBlocked ? 2 * lanesN : inK ? lanesK : lanesN;
    const int sharingA = std::clamp(inK ? 32 / lanesK : lanesN, 1, 32);
    const double burstOfA = a.pitch < kLookupBytes ? lanesK * a.run * a.bytes : rows_ * a.bytes;
    const double burstOfB = (b.isBlocked ? threads * columns_ : abreast) * b.run * b.bytes;
    const auto inSectors = [](double bytes, double burst) {
      return bytes * std::max(kSectorBytes / burst, 1.0);
    };
    return {.registers = 24 + rows_ * columns(b) +
                         static_cast<int>(ofB * b.registers + rows_ * a.run * a.registers),
            .multiplies = threads * ofB * rows_,
            .instructions = threads * (ofA * (a.instructions + decode(kA)) +
                                       ofB * (b.instructions + decode(kB)) + 8),
            .workgroupTraffic = threads * (ofA * a.bytes * (b.alongK ? 1 : 0.5) + ofB * b.bytes),
            .storageTraffic = inSectors(lanesK * ofA * a.bytes, burstOfA) +
                              inSectors(threads * ofB * b.bytes, burstOfB),
            .cacheLookups = threads * (ofA / a.run * a.lookups(32 / sharingA) / sharingA +
                                       ofB / b.run * b.lookups(abreast)),
            .laterReads = (depth_ - 1.0) * rows_,
            .epilogueInstructions =
                threads *
                    (100.0 + rows_ * (30.0 + columns(b) * 3.0 *
                                                 std::bit_width(static_cast<unsigned>(together)))) +
                rows_ * serialSums * 32.0 * 30,
            .burstBytes = {burstOfA, burstOfB},
            .tailSteps = depth_};
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& target) const override {
    const auto [a, b] = loaders(product);
    const auto [lanesK, lanesN] = lanes(b, target);
    shader.unrolled = unroll_ != 0;
    shader.constant("ROWS", rows_);
    shader.constant("COLUMNS", columns(b));
    shader.constant("LANES_K", lanesK);
    shader.constant("LANES_N", lanesN);
    shader.constant("DEPTH", depth_);
    shader.flag("ABREAST_IN_K", isAbreastInK(b));
    shader.addRaggedFlag(geometry(product, target).k);
    // NVIDIA's compiler saves registers by reading late. That suits weights which are bound by
    // their decoding, and halves the speed of those that have many words and little to decode.
    // Reading early would spill on GPUs that are short of registers.
    const bool hasRoom = target.profile.registerBudget == Profile::kNoBudget;
    shader.flag("PINS_READS", hasRoom && b.startBytes < 4 && b.bytes > 1);
    shader.flag("WHOLE_RUNS", !isRagged(product, a.run));
    shader.addLoader(kA, a);
    shader.addLoader(kB, b);
    if (!product.isQuantized(kB)) shader.include("load/no_scale", "b");
    shader.include("multiply/gemv");
    shader.addExchange(subgroups_ != 0);
    addEpilogue(shader, product, 4);
  }

  [[nodiscard]] int liveRegisters(const LoopNest& product, const Target& target) const override {
    auto [a, b] = loaders(product);
    // With a fixed stride, the compiler knows which of the runs along n start on words.
    if (!b.alongK && product[kB].strides[product.kAxis()].fixed()) b.startsOnWords = true;
    const int fetches = b.alongK ? columns(b) : a.run;
    const int cursors = b.alongK ? columns(b) : 1;
    // Codes are summed apart before they are scaled, and compilers overlap the work of rows.
    const int copies = (product.isQuantized(kB) ? 2 : 1) * rows_ + rows_ - 1;
    const int sums = copies * columns(b);
    // A decoded run stays while several rows use it, and Adreno's compiler decodes long ones early.
    const bool keepsDecoded = (rows_ > 1 && product[kB].bits() < 32) || b.run > 16;
    const int decoded = keepsDecoded ? b.run : 0;
    // The loop over a ragged end of k masks what it has decoded.
    const bool masks =
        target.profile.keepsTemporaries && isRagged(product, geometry(product, target).k);
    return kBaseRegisters + sums + decoded + (masks ? 8 : 0) +
           cursors * cursorRegisters(product, kB, b) +
           depth_ * fetches * runRegisters(product, kB, b) +
           rows_ * (cursorRegisters(product, kA, a) + depth_ * runRegisters(product, kA, a));
  }

 private:
  /// It takes four lanes along n to read whole cache lines of blocks. Fewer are raised to that, so
  /// that a kernel which was tuned on rows stays as fast.
  [[nodiscard]] std::array<int, 2> lanes(const Loader& b, const Target& target) const {
    if (!b.isBlocked || lanes_[1] >= 4) return lanes_;
    const Limits& limits = target.caps.limits;
    const bool hasRoom =
        std::min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX) >= 512;
    return {std::min(lanes_[0], hasRoom ? 128 : 64), 4};
  }
  [[nodiscard]] int columns(const Loader& b) const { return b.alongK ? columns_ : b.run; }

  static bool isAbreastInK(const Loader& b) { return b.alongK && !b.isBlocked; }

  /// a always runs along k. If b does too, their runs are of one length.
  [[nodiscard]] std::pair<Loader, Loader> loaders(const LoopNest& product) const {
    const Loader a = chooseLoader(product, kA, {.codesRun = codes_, .mustRunAlongK = true});
    const Loader b = chooseLoader(product, kB, {.codesRun = codes_});
    if (!b.alongK) return {a, chooseLoader(product, kB, {.leastRun = columns_})};
    const int run = std::max(a.run, b.run);
    return {chooseLoader(product, kA, {run, run, true}),
            chooseLoader(product, kB, {run, run, true})};
  }

  int rows_;
  int columns_ = 4;           ///< Of each thread, at the least.
  std::array<int, 2> lanes_;  ///< Threads along k and along n.
  int depth_;
  int codes_;  ///< Quantized codes that are fetched at once, at the most.
  int subgroups_;
  int transposed_;
  int unroll_ = 1;
};

constexpr std::array<std::array<int, 2>, 9> kLanes{
    {{256, 1}, {128, 1}, {64, 2}, {32, 4}, {32, 8}, {16, 8}, {8, 16}, {8, 32}, {4, 32}}};

Kernels gemvCandidates(const LoopNest& lowered, const Target& target) {
  const bool subgroups = target.caps.subgroups && target.failure(kGemvWithSubgroups) == nullptr;
  // Shorter runs of codes take fewer registers.
  const bool isTight = target.profile.registerBudget != Profile::kNoBudget;
  const int leastCodes = isTight && lowered.isQuantized(kB) ? 8 : 32;
  const int mostCodes = std::max(chooseLoader(lowered, kB, {.codesRun = 64}).run, 32);
  // Blocks take so long to decode that deeper steps only cost registers, and rows that are long
  // enough are best read by whole subgroups. The cost model sees neither.
  const bool hasBlocks = lowered[kB].format->layout != nullptr;
  const int leastLanes = hasBlocks && lowered.k().value >= std::int64_t{32} * mostCodes ? 32 : 1;
  const int mostDepth = target.profile.unrollsK && !hasBlocks ? 2 : 1;
  Kernels kernels;
  for (const bool transposed : {false, true}) {
    for (const int rows : {1, 2, 4, 8}) {
      for (const auto& lanes : kLanes) {
        for (int depth = 1; depth <= mostDepth; ++depth) {
          if (rows * depth > 8 || (rows == 1 && lanes[0] < leastLanes)) continue;
          for (int codes = mostCodes; codes >= leastCodes; codes /= 2) {
            kernels.push_back(
                std::make_unique<Gemv>(rows, lanes, depth, codes, subgroups, transposed));
          }
        }
      }
    }
  }
  return kernels;
}

}  // namespace

const Family kGemv{"gemv", alwaysSupported, gemvCandidates};

}  // namespace wgemm

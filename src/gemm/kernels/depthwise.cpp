// Serves convolutions with one input channel a group, whose products are too thin to tile.
#include "gemm/kernels/gemm_kernel.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

// Filters with more taps than this keep their loops.
constexpr std::int64_t kMostUnrolledTaps = 49;
constexpr std::int64_t kMostTapsInRolledRow = 7;

class Depthwise final : public GemmKernel {
 public:
  Depthwise(int strip, int threads) : strip_(strip), threads_(threads) {}

  [[nodiscard]] std::string_view family() const override { return kDepthwise.name; }
  std::vector<Setting> settings() override {
    return {{"strip", {&strip_, 1}, 1, 16},
            {"threads", {&threads_, 1}},
            {"unroll", {&unroll_, 1}, 0, 1}};
  }
  [[nodiscard]] const Mapping& mapping() const override { return kChannelwise; }

  /// Its one step is all of k, so split-K only serves to leave the epilogue to a second pass.
  [[nodiscard]] Geometry geometry(const LoopNest& product,
                                  const Target& /*target*/) const override {
    return {.m = strip_,
            .n = 4,
            .k = static_cast<int>(product.k().value),
            .threads = threads_,
            .accumulators = strip_ * 4,
            .perThread = true};
  }

  [[nodiscard]] OpCounts opCounts(const LoopNest& product,
                                  const Target& /*target*/) const override {
    const Im2col& im2col = product.im2col.value();
    const Im2col::SpatialAxis& columns = im2col.columns;
    const std::int64_t width =
        std::min(strip_ * columns.taps,
                 (strip_ - 1) * columns.stride + (columns.taps - 1) * columns.dilation + 1);
    const auto reads = static_cast<double>(im2col.rows.taps * width);
    const auto taps = static_cast<double>(product.k().value);
    return {.registers = 32 + 12 * strip_,
            .multiplies = threads_ * taps * strip_ * 4,
            .instructions = threads_ * (reads + taps) * (channelsContiguous(product) ? 10 : 24),
            .storageTraffic = threads_ * reads * product[kA].bits() / 4,
            .cacheLookups = threads_ * cacheLookups(product, reads),
            .epilogueInstructions = threads_ * (80.0 + 25 * strip_)};
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& target) const override {
    shader.unrolled = unroll_ != 0;
    shader.constant("STRIP", strip_);
    shader.constant("THREADS", threads_);
    shader.flag("UNROLL_TAPS", product.k().value <= kMostUnrolledTaps);
    shader.flag("CHANNELS_CONTIGUOUS", channelsContiguous(product));
    shader.addAddresses(kA);
    shader.addInputActivation(kA);
    shader.include(product.isPhaseFilter(kB) ? "address/phase_filter" : "address/filter", kB.name);
    shader.addQuads(kA);
    shader.addQuads(kB);
    shader.include("multiply/depthwise");
    if (target.profile.rollsFilterLoop) {
      // Adreno's compiler would start all the reads of unrolled code before it uses any.
      shader.keepRolled("tap_row");
      if (product.im2col.value().columns.taps > kMostTapsInRolledRow) shader.keepRolled("tap");
    }
    addEpilogue(shader, product, 4);
  }

  [[nodiscard]] int liveRegisters(const LoopNest& /*product*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 18 + 12 * strip_;
  }

 private:
  static bool channelsContiguous(const LoopNest& product) {
    return product[kA].strides[product.nAxis()].is(1);
  }

  /// Counts those of one thread, which reads so many quads of the image.
  [[nodiscard]] double cacheLookups(const LoopNest& product, double reads) const {
    constexpr double kCoalesced = 0.125;
    const auto taps = static_cast<double>(product.k().value);
    if (channelsContiguous(product)) return (reads + taps) * kCoalesced;
    // Neighbouring threads are a strip apart, so a longer strip spreads each access over more
    // sectors.
    const auto spread = [&](Operand operand, std::int64_t step) {
      const auto bytes = static_cast<double>(strip_ * step * product[operand].bits()) / 8;
      return std::clamp(bytes / kSectorBytes, kCoalesced, 1.0);
    };
    const Phases* phases = product.phases();
    return reads * spread(kA, product.im2col.value().columns.stride) + taps * kCoalesced +
           4 * strip_ * spread(kOut, phases != nullptr ? phases->columns.count : 1);
  }

  int strip_;
  int threads_;
  int unroll_ = 1;
};

std::string whyDepthwiseUnsupported(const LoopNest& lowered, const Target& /*target*/) {
  return isDepthwise(lowered)
             ? ""
             : "it is for convolutions of several groups with one input channel each";
}

Kernels depthwiseCandidates(const LoopNest& /*lowered*/, const Target& /*target*/) {
  Kernels kernels;
  for (const int strip : {1, 2, 4, 8}) {
    for (const int threads : {128, 256})
      kernels.push_back(std::make_unique<Depthwise>(strip, threads));
  }
  return kernels;
}

}  // namespace

const Family kDepthwise{"depthwise", whyDepthwiseUnsupported, depthwiseCandidates};

}  // namespace wgemm

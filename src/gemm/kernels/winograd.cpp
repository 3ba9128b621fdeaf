// Winograd's convolution, which `Precision::winograd` allows: three transforms round a batched
// product of the tiled family. gemm/product/winograd.h describes the passes.
#include "gemm/product/winograd.h"

#include "gemm/kernels/helper_kernel.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

constexpr std::string_view kTransforms = "Winograd's transforms";
/// More work than fits this much scratch is cut into pieces, each of which still fills any GPU.
constexpr std::int64_t kMostWinogradScratch = std::int64_t{256} << 20;

/// A thread transforms one channel of one tile or filter.
class Transform final : public HelperKernel {
 public:
  /// `stored` is the operand that lies in the caller's layout.
  explicit Transform(Operand stored) : HelperKernel(kTransforms), stored_(stored) {}

  [[nodiscard]] Geometry geometry(const LoopNest& nest, const Target& /*target*/) const override {
    // The transformed operand is contiguous along n. If the other is not, a subgroup takes a few
    // neighbours along each axis, so that it uses whole sectors of both.
    const bool isAlongN = nest[stored_].strides[nest.nAxis()].is(1);
    const int m = isAlongN ? 4 : 8;
    const int n = isAlongN ? 32 : 8;
    return {.m = m, .n = n, .k = kTileInputs, .threads = m * n, .flopsPerPoint = 400};
  }
  [[nodiscard]] int liveRegisters(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + kTilePositions;
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& target) const override {
    const Geometry shape = geometry(nest, target);
    shader.constant("TILES", shape.m);
    shader.constant("CHANNELS_ABREAST", shape.n);
    shader.include("winograd/transforms");
    if (stored_ == kOut) {
      shader.include("winograd/outputs");
      addEpilogue(shader, nest, 1);
      return;
    }
    shader.addOutput(1);
    if (stored_ == kA) {
      shader.addAddresses(kA);
      shader.addInputActivation(kA);
    } else {
      shader.constant("FILTER_ROW_PITCH", nest[kB].innerSpan.value / 2);
    }
    shader.include(stored_ == kA ? "winograd/inputs" : "winograd/filters");
  }

 private:
  Operand stored_;
};

class Winograd final : public GemmKernel {
 public:
  explicit Winograd(std::unique_ptr<Kernel> product) : product_(std::move(product)) {}

  [[nodiscard]] std::string_view family() const override { return kWinograd.name; }
  std::vector<Setting> settings() override { return product_->settings(); }
  [[nodiscard]] const Mapping& mapping() const override { return kWinogradTiles; }
  /// The 36 positions fill a GPU as slices of k would.
  [[nodiscard]] bool splitsK() const override { return false; }
  [[nodiscard]] bool needsPermission() const override { return true; }

  [[nodiscard]] std::string whyUnsupported(const LoopNest& tiles,
                                           const Target& target) const override {
    // Otherwise each piece would have few tiles, and transform the filters all over again.
    const std::int64_t bytes = filterBytes(tiles, tiles.n().value);
    if (bytes > bindingRoom(target.caps.limits) / 2) {
      return "its transformed filters would take over half of maxStorageBufferBindingSize; "
             "constantB may help";
    }
    if (bytes > kMostWinogradScratch / 2)
      return "its transformed filters would take too much scratch; constantB may help";
    return product_->whyUnsupported(tileProductOf(tiles), target);
  }

  [[nodiscard]] Geometry geometry(const LoopNest& nest, const Target& target) const override {
    return product_->geometry(productIn(nest), target);
  }
  [[nodiscard]] OpCounts opCounts(const LoopNest& tiles, const Target& target) const override {
    return product_->opCounts(tileProductOf(tiles), target);
  }
  [[nodiscard]] int liveRegisters(const LoopNest& nest, const Target& target) const override {
    return product_->liveRegisters(productIn(nest), target);
  }

  [[nodiscard]] MemoryUse memoryUse(const LoopNest& tiles) const override {
    MemoryUse use = product_->memoryUse(tileProductOf(tiles));
    use.products = kTilePositions;
    // A transform moves 4 bytes for each position, and so many elements in the caller's layout.
    const auto bytes = [&](Operand stored, double elements) {
      return 4 + elements / kTilePositions * tiles[stored].format->bytesPerElement();
    };
    use.streamedBytes = {bytes(kA, 16), hasPackedFilters(tiles) ? 0 : bytes(kB, 9),
                         bytes(kOut, 16)};
    return use;
  }

  [[nodiscard]] Passes passes(Piece piece, const Target& /*target*/) const override {
    static const Transform kOfInputs(kA);
    static const Transform kOfOutputs(kOut);
    LoopNest& tiles = piece.alongK.front();
    Passes passes;
    if (!hasPackedFilters(tiles))
      passes.push_back(
          {filterTransformKernel().get(), "transform the filters", filterTransformOf(tiles)});
    passes.push_back({&kOfInputs, "transform the inputs", inputTransformOf(tiles)});
    passes.push_back({this, "on transformed tiles", tileProductOf(tiles)});
    passes.push_back({&kOfOutputs, "transform the outputs", outputTransformOf(std::move(tiles))});
    return passes;
  }

  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& tiles, const Shape& extents,
                                          int /*slices*/) const override {
    const std::int64_t count = saturatingProduct(extents[0], extents[tiles.mAxis()]);
    const std::int64_t n = extents[tiles.nAxis()];
    const std::int64_t bytes = saturatingSum(
        saturatingSum(transformedBytes(count, tiles.k().value), transformedBytes(count, n)),
        filterBytes(tiles, n) + 2 * kTemporaryAlignment);
    return bytes <= kMostWinogradScratch ? bytes : kSaturated;
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& target) const override {
    product_->writeShader(shader, product, target);
  }

 private:
  /// The planner asks both of the whole convolution, and of the pass that this kernel runs itself.
  static LoopNest productIn(const LoopNest& nest) {
    return nest.im2col ? tileProductOf(nest) : nest;
  }
  /// In the scratch.
  static std::int64_t filterBytes(const LoopNest& tiles, std::int64_t n) {
    return hasPackedFilters(tiles) ? 0 : transformedBytes(tiles.k().value, n);
  }

  std::unique_ptr<Kernel> product_;
};

std::string whyNoWinograd(const LoopNest& lowered, const Target& target) {
  if (!suitsWinograd(lowered)) {
    return "it is for 3x3 convolutions with several output pixels, one group, and no stride, "
           "dilation or lengthUpTo";
  }
  if (lowered[kB].isBlocked && lowered.fitsF16(kA))
    return "constant weights of f16 are packed in blocks for the tensor cores";
  if (!lowered.precision.winograd) return "it needs precision.winograd";
  return target.failure(kTransforms) != nullptr ? "its transforms did not compile" : "";
}

Kernels winogradCandidates(const LoopNest& lowered, const Target& target) {
  LoopNest tiles = lowered;
  kWinogradTiles.apply(tiles);
  Kernels kernels = kTiled.candidates(tileProductOf(tiles), target);
  for (std::unique_ptr<Kernel>& kernel : kernels)
    kernel = std::make_unique<Winograd>(std::move(kernel));
  return kernels;
}

}  // namespace

std::shared_ptr<const Kernel> filterTransformKernel() {
  static const std::shared_ptr<const Kernel> kKernel = std::make_shared<Transform>(kB);
  return kKernel;
}

const Family kWinograd{"winograd", whyNoWinograd, winogradCandidates};

}  // namespace wgemm

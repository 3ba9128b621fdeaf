// What the kernels that multiply signed bytes have in common.
#pragma once

#include "gemm/kernels/staging.h"

namespace wgemm {

/// Whether a kernel uses WGSL's `dot4I8Packed`. Nothing tells a native program that it is there but
/// that it compiles, so the kernels do without it once it has failed.
class Dot4 {
 public:
  explicit Dot4(const Target& target) : isBuiltIn_(target.failure(kNeeds) == nullptr ? 1 : 0) {}

  Setting setting() { return {"dot4", {&isBuiltIn_, 1}, 0, 1}; }
  [[nodiscard]] std::string needs() const { return std::string(isBuiltIn_ != 0 ? kNeeds : ""); }
  /// Adds the work of so many products of two bytes.
  void count(double products, OpCounts& counts) const;
  /// Provides `dot16`.
  void writeShader(ShaderBuilder& shader) const;

  static constexpr std::string_view kNeeds = "gemv:dot4=1";

 private:
  int isBuiltIn_;
};

/// Whether zero points make an integer product need the sums of either operand's lines.
bool needsLineSums(const LoopNest& product);
/// Provides integer/zero_points.
void addZeroPoints(ShaderBuilder& shader, const LoopNest& product);
/// Provides integer/tile_zero_points, or its stand-in.
void addTileZeroPoints(ShaderBuilder& shader, const LoopNest& product);

/// A tiled kernel whose threads each keep a block of accumulators, over tiles of stage/dot_tile.
class DotTiled : public GemmKernel {
 public:
  DotTiled(std::array<int, 3> tile, std::array<int, 2> block, const Target& target)
      : tile_(tile),
        block_(block),
        dot4_(target),
        loop_{.unroll = target.profile.unrollsK ? kUnrollK : kUnrollBlock} {}

  std::vector<Setting> settings() override;
  [[nodiscard]] std::string needs() const override { return dot4_.needs(); }
  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& target) const override;
  [[nodiscard]] Geometry geometry(const LoopNest& product, const Target& target) const override;
  [[nodiscard]] OpCounts opCounts(const LoopNest& product, const Target& target) const override;

 protected:
  [[nodiscard]] virtual Staging staging(const LoopNest& product) const = 0;
  /// `put` fills the tiles, and `core` multiplies them.
  void writeMainloop(ShaderBuilder& shader, const LoopNest& product, std::string_view put,
                     std::string_view core) const;

  [[nodiscard]] const std::array<int, 3>& tile() const { return tile_; }
  [[nodiscard]] const std::array<int, 2>& block() const { return block_; }
  [[nodiscard]] int threads() const { return tile_[0] / block_[0] * (tile_[1] / block_[1]); }
  /// Counts the lines of both tiles, with their padding.
  [[nodiscard]] int paddedLines() const { return tile_[0] + tile_[1] + 8; }

 private:
  std::array<int, 3> tile_;
  std::array<int, 2> block_;
  Dot4 dot4_;
  Mainloop loop_;
};

struct DotTile {
  int tileM, tileN, blockM, blockN;
};
inline constexpr std::array<DotTile, 9> kDotTiles{{{128, 128, 8, 8},
                                                   {128, 64, 8, 8},
                                                   {64, 128, 8, 8},
                                                   {128, 64, 8, 4},
                                                   {64, 64, 8, 4},
                                                   {64, 64, 4, 4},
                                                   {32, 64, 4, 4},
                                                   {32, 32, 4, 4},
                                                   {16, 64, 4, 4}}};

}  // namespace wgemm

// The classic SIMT kernel: it stages tiles in workgroup memory, and each thread keeps a block of
// accumulators in registers. It needs no optional feature, so it is what a stock browser runs.
#pragma once

#include "gemm/kernels/staging.h"

namespace wgemm {

class Tiled final : public GemmKernel {
 public:
  Tiled(std::array<int, 3> tile, std::array<int, 2> block, int padding, Mainloop loop,
        int vector = 4)
      : tile_(tile), block_(block), vector_(vector), padding_(padding), loop_(loop) {}

  [[nodiscard]] std::string_view family() const override { return kTiled.name; }
  std::vector<Setting> settings() override;
  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& target) const override;
  [[nodiscard]] Geometry geometry(const LoopNest& product, const Target& target) const override;
  [[nodiscard]] OpCounts opCounts(const LoopNest& product, const Target& target) const override;
  [[nodiscard]] int liveRegisters(const LoopNest& product, const Target& target) const override;
  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& target) const override;

  /// Provides `sum_over_k` and multiply/tiled_block, with no entry point and no epilogue.
  void writeMainloop(ShaderBuilder& shader, const LoopNest& product, const Target& target) const;
  [[nodiscard]] const std::array<int, 2>& block() const { return block_; }
  /// How many of a thread's rows or columns lie side by side.
  [[nodiscard]] int group(Operand operand) const;

 private:
  [[nodiscard]] int threads() const { return tile_[0] / block_[0] * (tile_[1] / block_[1]); }
  /// Whole groups where that costs no more registers: drivers then multiply a few percent faster.
  [[nodiscard]] Staging::Put put(const Staging& stage, Operand operand) const;
  [[nodiscard]] Staging staging(const LoopNest& product) const {
    return {product, tile_, threads(), 4};
  }

  std::array<int, 3> tile_;
  std::array<int, 2> block_;
  int vector_;
  int padding_;
  Mainloop loop_;
};

}  // namespace wgemm

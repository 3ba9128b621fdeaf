// What attention's kernels have in common. Each family is a file of its own in this folder.
#pragma once

#include "attention/nest/layouts.h"
#include "kernels/shader_builder.h"

namespace wgemm {

/// A workgroup takes some queries through their keys, a tile at a time, with an online softmax.
/// With split-K the keys are shared among several workgroups, and a second pass merges their sums.
class AttentionKernel : public Kernel {
 public:
  explicit AttentionKernel(bool headsAlongM) : headsAlongM_(headsAlongM ? 1 : 0) {}

  [[nodiscard]] const Mapping& mapping() const override {
    return headsAlongM_ != 0 ? kHeadsAlongM : kQueriesAlongM;
  }
  [[nodiscard]] bool splitsK() const override { return true; }
  [[nodiscard]] MemoryUse memoryUse(const LoopNest& nest) const override;
  [[nodiscard]] Passes passes(Piece piece, const Target& target) const override;
  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& nest, const Shape& extents,
                                          int slices) const override;

 protected:
  Setting mappingSetting() { return {"heads", {&headsAlongM_, 1}, 0, 1}; }

 private:
  int headsAlongM_;
};

extern const Family kMatrixAttention, kTiledAttention, kDecodeAttention;
inline const std::array kAttentionFamilies{&kMatrixAttention, &kTiledAttention, &kDecodeAttention};

/// On an H200, a unit that runs 128 threads reaches 0.6 of the speed of one that runs 256.
inline constexpr double kLeastThreads = 192;

/// The partial sums, as the merging pass reads them.
inline constexpr Operand kSlices{"sums", 0, Slot::scratch, Operand::Axes::mnk};
/// Returns the kernel of that pass. Few rows come in many slices, which more threads then share.
const Kernel& mergeKernel(bool fewRows);

/// Provides attention/softmax and attention/finish. The largest weight of a row is 2^`peak`.
void addSoftmax(ShaderBuilder& shader, const LoopNest& nest, int peak = 0);
/// Provides attention/tiles and attention/logits, and makes loaders read along the heads.
void addLogits(ShaderBuilder& shader, const LoopNest& nest);

/// Returns `Geometry::flopsPerPoint`, for both products.
int flopsPerPoint(const LoopNest& nest);
/// Counts the instructions that turn one score into its weight.
double instructionsPerScore(const LoopNest& nest);
/// Counts the registers that takes besides, for each row that a thread follows.
int logitRegisters(const LoopNest& nest);

}  // namespace wgemm

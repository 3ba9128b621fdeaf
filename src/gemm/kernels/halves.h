// What the families of `Precision::splitF32` have in common: the scaling of each line by its
// maximum.
#pragma once

#include "gemm/kernels/gemm_kernel.h"

namespace wgemm {

inline constexpr int kScaleRegisters = 8;
/// For each element, weighted as the cost model's fit weights the mainloop's other instructions.
inline constexpr double kSplitInstructions = 4, kUnscaleInstructions = 12;

inline bool sumsF16InF32(const MatrixConfig& config) {
  return config.input == DType::f16 && config.result == DType::f32;
}

std::string whyNoHalves(const LoopNest& lowered, const Target& target);
std::string whyNoRoomForMaxima(const LoopNest& product, const Target& target);

/// These add the passes that find the maxima which `kernel`'s nests lack, and their cost.
Passes withMaxima(Passes passes, const Kernel& kernel);
MemoryUse withMaxima(MemoryUse use, const LoopNest& product);
std::int64_t maximaScratch(const LoopNest& product, const Shape& extents);

/// Provides what halves/put needs, and `redo_sums`.
void addScaling(ShaderBuilder& shader);

}  // namespace wgemm

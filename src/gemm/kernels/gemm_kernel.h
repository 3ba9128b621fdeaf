// What the kernels of products have in common. Each family is a file of its own in this folder.
#pragma once

#include "gemm/product/epilogue.h"
#include "gemm/product/mappings.h"

namespace wgemm {

/// A kernel that multiplies in one pass, with split-K or without.
class GemmKernel : public Kernel {
 public:
  [[nodiscard]] const Mapping& mapping() const override { return kPlain; }
  [[nodiscard]] bool splitsK() const override { return true; }
  [[nodiscard]] MemoryUse memoryUse(const LoopNest& product) const override;
  [[nodiscard]] Passes passes(Piece piece, const Target& target) const override;
  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& product, const Shape& extents,
                                          int slices) const override;
};

extern const Family kNaive, kDirect, kTiled, kSubgroupMatrix, kMatrixPacked, kGemv, kDepthwise;
/// Each of these needs a permission in `Precision`.
extern const Family kInt8Inputs, kMatrixHalves, kPackedHalves, kWinograd;
inline const std::array kGemmFamilies{
    &kSubgroupMatrix, &kTiled,      &kGemv,         &kDepthwise,    &kDirect,  &kNaive,
    &kMatrixPacked,   &kInt8Inputs, &kMatrixHalves, &kPackedHalves, &kWinograd};
extern const Family kIntegerTiled, kIntegerGemv;
inline const std::array kIntegerFamilies{&kSubgroupMatrix, &kIntegerTiled, &kIntegerGemv};

/// Returns the kernel that sums a along k and applies the epilogue; there is no b. That adds up the
/// slices of split-K, and with a k of 1 it is a copy. It belongs to no family.
std::shared_ptr<const Kernel> combineKernel();
/// Return the kernels that write the sections of packed weights.
std::shared_ptr<const Kernel> maximaKernel();
std::shared_ptr<const Kernel> splitKernel();
std::shared_ptr<const Kernel> filterTransformKernel();

}  // namespace wgemm

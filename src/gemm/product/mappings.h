// The ways in which kernels want a product's axes assigned to batch, m, n and k.
#pragma once

#include "gemm/product/operands.h"
#include "problem/mapping.h"

namespace wgemm {

/// It has as few batch axes as it can, and an output that is contiguous along n if possible.
extern const Mapping kPlain;
/// As `kPlain` with a and b swapped, so that few columns become few rows.
extern const Mapping kTransposed;
/// For a depthwise convolution: m is one row of pixels and n is the groups, so a depends on n.
extern const Mapping kChannelwise;
/// As `kPlain`, but it reads copies of the misaligned operands: see realign.h.
extern const Mapping kRealigned;
/// As `kPlain`, and with the maxima of packed weights, if they have them: see maxima.h.
extern const Mapping kWithMaxima;
/// The same, and with their halves, which they must have.
extern const Mapping kWithHalves;
/// For a pass whose nest is made to measure.
extern const Mapping kUnchanged;

/// The batch axes of a convolution as it is lowered. Its m is the output's columns. Only a
/// transposed one has the last.
enum ConvAxis : std::uint8_t { kImageAxis, kGroupAxis, kRowAxis, kPhaseAxis };

/// Gates must lie along n, and an integer product's zero points belong to one side.
bool canTranspose(const LoopNest& product);
bool isDepthwise(const LoopNest& lowered);
/// One batch axis always stays.
void dropUnitBatchAxes(LoopNest& product);

}  // namespace wgemm

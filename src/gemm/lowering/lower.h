// The steps from a problem to a product's loop nest, which has a batch axis for each of the
// problem's. Nothing here chooses a kernel.
#pragma once

#include "gemm/lowering/convolution.h"
#include "gemm/product/operands.h"
#include "plan/operation.h"

namespace wgemm {

void lowerMatmul(const Matmul& matmul, Resolver& resolver, Lowered& lowered);
void lowerConvolution(const Convolution& conv, Resolver& resolver, Lowered& lowered);
/// Sets b and its scales and zero points, in a product whose extents are known.
void lowerQuantized(const Quantization& quantization, const Resolver& resolver, LoopNest& product);
/// Makes b's bytes blocks, in such a product.
void lowerBlocks(BlockFormat blockFormat, const Resolver& resolver, LoopNest& product);
/// Throws unless the product's N can be that of a gated layer.
void checkGatedColumns(const Resolver& resolver, Resolver::Axis columns, const Size& n);
/// Orders a finished product's columns so that each gate comes just before its value.
void pairColumns(Gating gating, LoopNest& product);
/// Returns what keeps b from lying in several buffers, as the end of an error's message, or
/// nothing.
std::string_view obstacleToParts(const Matmul& matmul);
/// Gives the b of a finished product its `rowsPerBuffer`.
void lowerParts(const Matmul& matmul, StoredTensor& b, LoopNest& product);

/// Returns how the filter moves along the rows, for an `axis` of 0, or along the columns.
Im2col::SpatialAxis slide(const Convolution& conv, Resolver& resolver, std::size_t axis,
                          const Size& input, std::int64_t taps);
/// The same for one phase of a transposed convolution. It sets `phases`, but for the pitch.
Im2col::SpatialAxis slidePhases(const Convolution& conv, Resolver& resolver, std::size_t axis,
                                const Size& input, std::int64_t taps, Phases::SpatialAxis& phases);

/// Returns the one axis that may be longer than 1, of one of `kChannelTerms`. It has no position if
/// one value serves all channels, which a bias does not allow.
Resolver::Axis channelAxisOf(const Resolver& resolver, Operand term);
/// Checks that `kElementTerms` can broadcast to the output, and calls `Resolver::finish`.
void resolveOutput(Resolver& resolver, Sizes shape);

/// Lays b's axes out in `order`, outermost first, with the last `rowRank` forming a padded row.
Packing packWeights(const StoredTensor& b, const std::vector<std::size_t>& order,
                    std::size_t rowRank);
/// Makes room for the sections that the product's permissions call for. A kernel works out at each
/// run what has no room here.
void addSections(Packing& packing, LoopNest& product, bool takesBlocks, const Limits& limits);
/// Rearranges packed rows of f16 into blocks that subgroup matrices can be loaded from, if the
/// weights are a whole number of them.
void blockWeights(Packing& packing, const StoredTensor& stored, LoopNest& product,
                  const Limits& limits);
/// Whether packed weights of this type have k along their rows.
bool packsAlongK(DType dtype);

}  // namespace wgemm

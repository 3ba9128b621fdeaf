// The temporary in which split-K leaves the sums of each slice of k, for a later pass to combine.
#pragma once

#include "kernels/pass.h"

namespace wgemm {

/// Returns a temporary of f32 for the outputs of `nest`, with one dense set for each slice. Each
/// row is whole quads, and is followed by `extraQuads` more.
View partialSumsOf(const LoopNest& nest, std::int64_t extraQuads);

/// Splits the k of one of `piece.alongK`, and has it write `sums`. Its slices follow the `written`
/// ones, and are added to that count.
void writePartialSums(LoopNest& nest, View sums, const Piece& piece, Size& written);

/// Returns the `Kernel::pieceScratch` of that temporary.
std::int64_t partialSumBytes(const LoopNest& nest, const Shape& extents, int slices,
                             std::int64_t extraQuads);

}  // namespace wgemm

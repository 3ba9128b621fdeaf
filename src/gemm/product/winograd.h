// Winograd's F(4x4, 3x3) computes a tile of 4x4 outputs from 6x6 inputs with 36 multiplies for each
// pair of channels, where the direct sum takes 144. The inputs and the filters are each transformed
// to 36 values. For each of those positions, an ordinary product then sums over the channels, and a
// last transform turns the 36 sums into the tile. These are the loop nests of the four passes.
#pragma once

#include "gemm/product/operands.h"
#include "problem/mapping.h"

namespace wgemm {

/// Along each side of a tile.
inline constexpr std::int64_t kTileOutputs = 4, kTileInputs = 6;
inline constexpr std::int64_t kTilePositions = kTileInputs * kTileInputs;

/// Whether it is a 3x3 convolution with one group, no stride and no dilation.
bool suitsWinograd(const LoopNest& lowered);

/// The batch is the images, m is the tiles of one, and k is the input channels. The image is read
/// as 6x6 patches with a stride of 4. The outputs lie as those of a transposed convolution do, with
/// a phase for each pixel of a tile, and one thread computes all the phases.
extern const Mapping kWinogradTiles;

/// Counts the bytes of the transformed form of so many tiles or filters, with so many channels.
std::int64_t transformedBytes(std::int64_t count, std::int64_t channels);

/// Returns the section of packed weights that holds the transformed filters.
View packedFilters(const LoopNest& lowered);
inline bool hasPackedFilters(const LoopNest& tiles) {
  return tiles[kB].sections[kWinogradSection] != 0;
}

// Each of these takes a nest in the mapping above.

/// It writes to `section`, or else to a temporary.
LoopNest filterTransformOf(const LoopNest& tiles, std::optional<View> section = {});
LoopNest inputTransformOf(const LoopNest& tiles);
/// The batch is the positions, and m is the tiles of all images.
LoopNest tileProductOf(const LoopNest& tiles);
LoopNest outputTransformOf(LoopNest tiles);

}  // namespace wgemm

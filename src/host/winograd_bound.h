// How large the terms of Winograd's F(4x4, 3x3) can be, for the error bound of docs/accuracy.md.
#pragma once

#include <array>
#include <cstddef>

namespace wgemm::host {

/// Magnitudes, row by row.
using TilePatch = std::array<std::array<double, 6>, 6>;
using TileFilter = std::array<std::array<double, 3>, 3>;

/// Returns one channel's share of an output, at this row and column of its tile, with the magnitude
/// taken of every coefficient of the three transforms.
double transformedMagnitude(const TilePatch& inputs, const TileFilter& taps, std::size_t row,
                            std::size_t column);

}  // namespace wgemm::host

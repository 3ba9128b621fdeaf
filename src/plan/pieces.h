// Cuts a product into pieces whose operands each fit one binding.
#pragma once

#include <optional>

#include "problem/product.h"
#include "wgemm/device.h"

namespace wgemm {

/// Bindings are kept below 2 GiB, where an index of 4-bit codes still has 32 bits.
std::int64_t bindingLimit(const Limits& limits);
/// Bindings start on 16 bytes at least, so that wide words stay aligned.
std::int64_t bindingAlignment(const Limits& limits);

/// A bound on the partial sums of one piece's outputs, with `slices` slices in each piece of k.
std::int64_t partialBytes(const Product& product, const Shape& extents, int slices);

/// The extents of the pieces. An axis that is cut gets a power of two, no less than its `floor`.
/// With `slices`, a piece's partial sums must fit both a binding and `scratchBytes`.
/// Empty if no cuts are enough.
std::optional<Shape> pieceExtents(const Product& product, const Limits& limits, const Shape& floor,
                                  int slices, std::int64_t scratchBytes = kSaturated);

/// The floor for all sizes of a problem, from the pieces of its `largest`: kNeverCut for the axes
/// that those leave whole.
std::optional<Shape> smallestPiece(const Product& largest, const Limits& limits, int slices);
inline constexpr std::int64_t kNeverCut = kSaturated;

/// Forgets what is known of the product but does not hold for each of its pieces, so that one
/// shader serves them all.
void allowCuts(Product& product, const Limits& limits, const Shape& floor);

/// The piece that begins at `start`, of a product that allows such cuts.
Product pieceOf(Product product, const Shape& start, const Shape& extents);

/// Moves `start` to the next piece along the first `axes` axes; false after the last.
bool nextPiece(const Product& product, const Shape& extents, std::size_t axes, Shape& start);

}  // namespace wgemm

// Which memory a product touches.
#pragma once

#include <span>

#include "problem/product.h"

namespace wgemm {

/// Bytes of a buffer, from `begin` up to but not including `end`.
struct ByteRange {
  [[nodiscard]] bool empty() const { return end <= begin; }
  std::int64_t begin = 0, end = 0;
};

/// All of an operand that the product may access, in whole words.
ByteRange footprint(const Product& product, Slot role);

/// Whether the footprint's size is known when the shader is written.
bool hasFixedFootprint(const Product& product, Slot role);

/// How many elements past its first an operand reaches for `length` steps along one axis, wherever
/// they begin. Over all axes these add up to a bound on the footprint of any piece.
std::int64_t reach(const Product& product, Slot role, std::size_t axis, std::int64_t length);

/// The part of that bound which no cut can shrink.
std::int64_t leastReach(const Product& product, Slot role);

}  // namespace wgemm

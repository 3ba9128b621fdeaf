// Integer arithmetic on sizes, which are never negative.
#pragma once

#include <cstdint>

namespace wgemm {

/// Sums and products stop here instead of overflowing. No buffer is this large, so a saturated
/// size always ends in an error that names a limit.
inline constexpr std::int64_t kSaturated = std::int64_t{1} << 56;

constexpr std::int64_t saturatingProduct(std::int64_t x, std::int64_t y) {
  if ((x | y) < (1 << 28)) return x * y;
  return x != 0 && y > kSaturated / x ? kSaturated : x * y;
}

constexpr std::int64_t saturatingSum(std::int64_t x, std::int64_t y) {
  return x + y > kSaturated ? kSaturated : x + y;
}

constexpr std::int64_t ceilDiv(std::int64_t x, std::int64_t y) { return (x + y - 1) / y; }
constexpr std::int64_t roundUp(std::int64_t x, std::int64_t unit) {
  return ceilDiv(x, unit) * unit;
}
constexpr std::int64_t roundDown(std::int64_t x, std::int64_t unit) { return x / unit * unit; }
constexpr bool isPowerOfTwo(std::int64_t x) { return x > 0 && (x & (x - 1)) == 0; }

}  // namespace wgemm

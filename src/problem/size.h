// A size, together with what is known of it when the shader is written.
//
// A problem is lowered once to write its shaders, and again at every bind with the actual sizes.
// The two agree because lowering decides on `is`, `multipleOf` and `sameAs` alone, and those never
// look at the value of a size that varies.
#pragma once

#include <cstdint>
#include <vector>

#include "support/arithmetic.h"

namespace wgemm {

/// `factor` times the unknowns in `symbols`, one bit for each.
struct Size {
  /// An unknown that equals nothing else, not even another of its kind.
  static constexpr std::uint64_t kOpaque = std::uint64_t{1} << 63;

  constexpr Size(std::int64_t fixedValue = 0) : value(fixedValue), factor(fixedValue) {}

  static constexpr Size varying(std::int64_t value, std::int64_t factor = 1,
                                std::uint64_t symbols = kOpaque) {
    Size size(value);
    size.factor = factor;
    size.symbols = symbols;
    return size;
  }

  [[nodiscard]] constexpr bool fixed() const { return symbols == 0; }
  [[nodiscard]] constexpr bool is(std::int64_t number) const { return fixed() && value == number; }
  [[nodiscard]] constexpr bool multipleOf(std::int64_t unit) const { return factor % unit == 0; }
  [[nodiscard]] constexpr bool sameAs(const Size& other) const {
    return factor == other.factor && symbols == other.symbols && (symbols & kOpaque) == 0;
  }

  std::int64_t value;
  std::int64_t factor;
  std::uint64_t symbols = 0;
};

constexpr Size operator*(const Size& x, const Size& y) {
  if (x.is(0) || y.is(0)) return 0;
  const std::uint64_t squared = (x.symbols & y.symbols) != 0 ? Size::kOpaque : 0;
  return Size::varying(saturatingProduct(x.value, y.value), saturatingProduct(x.factor, y.factor),
                       x.symbols | y.symbols | squared);
}

using Sizes = std::vector<Size>;

/// Gives a number that was computed from `source` the same standing: fixed, or varying.
constexpr Size sizeLike(const Size& source, std::int64_t value, std::int64_t factor = 1) {
  return source.fixed() ? Size(value) : Size::varying(value, factor);
}

inline std::vector<std::int64_t> valuesOf(const Sizes& sizes) {
  std::vector<std::int64_t> values;
  values.reserve(sizes.size());
  for (const Size& size : sizes) values.push_back(size.value);
  return values;
}

}  // namespace wgemm

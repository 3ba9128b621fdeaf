#include <bit>
#include <cmath>

#include "wgemm/host.h"

namespace wgemm {

std::uint16_t toBf16(float value) {
  constexpr std::uint32_t kQuietBit = 0x40;
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t upper = bits >> 16U;
  // Rounding would turn some NaNs into infinities or zeros.
  if (std::isnan(value)) return static_cast<std::uint16_t>(upper | kQuietBit);
  return static_cast<std::uint16_t>((bits + 0x7fffU + (upper & 1U)) >> 16U);
}

float fromBf16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

}  // namespace wgemm

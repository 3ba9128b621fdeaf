#include <bit>

#include "wgemm/host.h"

namespace wgemm {
namespace {

constexpr std::uint32_t kInfinity32 = 0x7f800000;
constexpr std::uint32_t kInfinity16 = 0x7c00;
constexpr std::uint32_t kQuietNan16 = 0x7e00;
constexpr std::uint32_t kMinNormal16 = 0x0400;
constexpr int kExtraBits = 13;                          // Of f32's mantissa over f16's.
constexpr std::uint32_t kExtraBias = (127 - 15) << 23;  // Of f32's exponent over f16's.

constexpr std::uint32_t bitsOf(float value) { return std::bit_cast<std::uint32_t>(value); }

std::uint32_t narrowMagnitude(std::uint32_t bits) {
  if (bits > kInfinity32) return kQuietNan16;
  if (bits >= bitsOf(0x1p16F)) return kInfinity16;
  // Floats from 0.5 up are 2^-24 apart, as f16's subnormals are, so this sum does the rounding.
  if (bits < bitsOf(0x1p-14F)) return bitsOf(std::bit_cast<float>(bits) + 0.5F) - bitsOf(0.5F);
  // A carry out of the mantissa raises the exponent, at the top to infinity's.
  const std::uint32_t odd = (bits >> kExtraBits) & 1U;
  return (bits - kExtraBias + (1U << (kExtraBits - 1)) - 1 + odd) >> kExtraBits;
}

std::uint32_t widenMagnitude(std::uint32_t bits) {
  if (bits < kMinNormal16) return bitsOf(static_cast<float>(bits) * 0x1p-24F);
  if (bits >= kInfinity16) return (bits << kExtraBits) | kInfinity32;
  return (bits << kExtraBits) + kExtraBias;
}

}  // namespace

std::uint16_t toF16(float value) {
  const std::uint32_t bits = bitsOf(value);
  return static_cast<std::uint16_t>(((bits >> 16) & 0x8000U) | narrowMagnitude(bits & 0x7fffffffU));
}

float fromF16(std::uint16_t bits) {
  return std::bit_cast<float>(((bits & 0x8000U) << 16) | widenMagnitude(bits & 0x7fffU));
}

}  // namespace wgemm

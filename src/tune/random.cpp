#include "tune/random.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <random>

#include "wgemm/host.h"

namespace wgemm {

void fillRandomly(std::span<std::byte> bytes, DType dtype, Slot slot) {
  // Small scales keep sums over 8-bit codes far from f16's largest value.
  // Large queries let a few keys stand out. An even mean of many values is near 0, right or wrong.
  const float magnitude = slot == Slot::scales ? 1.0F / 16 : slot == Slot::q ? 8 : 1;
  const auto width = static_cast<std::size_t>(bytesOf(dtype));
  const std::size_t period = std::min(kRandomPeriod * width, bytes.size());
  std::minstd_rand random(12345 + 678 * static_cast<unsigned>(slot));
  for (std::size_t offset = 0; offset < period; offset += width) {
    const auto bits = random();
    const float value = (static_cast<float>(bits) * 0x1p-30F - 1) * magnitude;
    if (dtype == DType::f32) {
      std::memcpy(&bytes[offset], &value, sizeof value);
    } else if (dtype == DType::f16) {
      const std::uint16_t half = toF16(value);
      std::memcpy(&bytes[offset], &half, sizeof half);
    } else if (dtype == DType::i32) {
      // These are lengths, and the whole problem is to run.
      const std::int32_t longest = std::numeric_limits<std::int32_t>::max();
      std::memcpy(&bytes[offset], &longest, sizeof longest);
    } else {
      bytes[offset] = static_cast<std::byte>(bits >> 8U);
    }
  }
  for (std::size_t offset = period; offset < bytes.size(); offset += period) {
    std::memcpy(&bytes[offset], bytes.data(), std::min(period, bytes.size() - offset));
  }
}

}  // namespace wgemm

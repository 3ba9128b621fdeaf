#include "tune/random.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <random>

#include "format/format.h"

namespace wgemm {
namespace {

/// Small scales keep sums over 8-bit codes far from f16's largest value. Large queries let a few
/// keys stand out: an even mean of many values is near 0, right or wrong.
float magnitudeOf(Slot slot) {
  if (slot == Slot::aScale || slot == Slot::bScale) return 1.0F / 256;
  return slot == Slot::scales ? 1.0F / 16 : slot == Slot::q ? 8 : 1;
}

float uniformFrom(std::minstd_rand::result_type bits) {
  return static_cast<float>(bits) * 0x1p-30F - 1;
}

/// Random bytes would make some scales NaN, and most of them far too large or small.
void setScales(std::span<std::byte> bytes, const Format& format, std::minstd_rand& random) {
  const BlockLayout& layout = *format.layout;
  const auto blockBytes = static_cast<std::size_t>(format.blockBytes);
  for (; bytes.size() >= blockBytes; bytes = bytes.subspan(blockBytes)) {
    std::byte* scales = bytes.data() + layout.scaleOffset;
    if (layout.scaleBytes == 1) *scales = static_cast<std::byte>(118 + random() % 8);
    for (int at = 0; at + 2 <= layout.scaleBytes; at += 2)
      storeFloat(DType::f16, uniformFrom(random()) * 0x1p-9F, scales + at);
  }
}

}  // namespace

std::size_t randomPeriod(DType dtype, std::optional<BlockFormat> blocks) {
  return static_cast<std::size_t>(blocks ? std::int64_t{3001} * formatOf(*blocks).blockBytes
                                         : 100'003 * bytesOf(dtype));
}

void fillRandomly(std::span<std::byte> bytes, DType dtype, Slot slot,
                  std::optional<BlockFormat> blocks) {
  const auto width = static_cast<std::size_t>(bytesOf(dtype));
  const std::size_t period = std::min(randomPeriod(dtype, blocks), bytes.size());
  std::minstd_rand random(12345 + 678 * static_cast<unsigned>(slot));
  for (std::size_t offset = 0; offset < period; offset += width) {
    const auto bits = random();
    if (isFloat(dtype)) {
      storeFloat(dtype, uniformFrom(bits) * magnitudeOf(slot), &bytes[offset]);
    } else if (dtype == DType::i32) {
      // These are lengths, and the whole problem is to run.
      const std::int32_t longest = std::numeric_limits<std::int32_t>::max();
      std::memcpy(&bytes[offset], &longest, sizeof longest);
    } else {
      bytes[offset] = static_cast<std::byte>(bits >> 8U);
    }
  }
  if (blocks) setScales(bytes.first(period), formatOf(*blocks), random);
  for (std::size_t offset = period; offset < bytes.size(); offset += period) {
    std::memcpy(&bytes[offset], bytes.data(), std::min(period, bytes.size() - offset));
  }
}

}  // namespace wgemm

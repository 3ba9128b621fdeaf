// The table of GGUF's block formats, and their host decoders. The fragments in shaders/blocks
// describe the layouts.
#include <array>
#include <cmath>

#include "format/format.h"
#include "support/names.h"
#include "wgemm/host.h"

namespace wgemm {
namespace {

/// Reads `count` bits, from `shift` bits above the lowest of the byte `at`. They may be in later
/// bytes.
int bitsAt(const std::byte* block, int at, int shift = 0, int count = 8) {
  return (std::to_integer<int>(block[at + shift / 8]) >> (shift % 8)) & ((1 << count) - 1);
}

int signedAt(const std::byte* block, int at) { return (bitsAt(block, at) ^ 128) - 128; }

double halfAt(const std::byte* block, int at) {
  return fromF16(static_cast<std::uint16_t>(bitsAt(block, at) | bitsAt(block, at + 1) << 8));
}

/// Reads a code from stripes of `width` bytes. The lowest `count` bits of a stripe's bytes hold its
/// first `width` codes, the next bits the next codes, and so on.
int stripedAt(const std::byte* block, int at, int width, int count, int position) {
  const int perStripe = width * 8 / count;
  return bitsAt(block, at + position / perStripe * width + position % width,
                position % perStripe / width * count, count);
}

int nibbleAt(const std::byte* block, int at, int position) {
  return stripedAt(block, at, 16, 4, position);
}

Weight decodeQ40(const std::byte* block, int i) {
  return {nibbleAt(block, 2, i) - 8, halfAt(block, 0)};
}

Weight decodeQ41(const std::byte* block, int i) {
  return {nibbleAt(block, 4, i), halfAt(block, 0), -halfAt(block, 2)};
}

Weight decodeQ50(const std::byte* block, int i) {
  return {nibbleAt(block, 6, i) + 16 * bitsAt(block, 2, i, 1) - 16, halfAt(block, 0)};
}

Weight decodeQ51(const std::byte* block, int i) {
  return {nibbleAt(block, 8, i) + 16 * bitsAt(block, 4, i, 1), halfAt(block, 0), -halfAt(block, 2)};
}

Weight decodeQ80(const std::byte* block, int i) {
  return {signedAt(block, 2 + i), halfAt(block, 0)};
}

Weight decodeQ2K(const std::byte* block, int i) {
  return {stripedAt(block, 16, 32, 2, i), halfAt(block, 80) * bitsAt(block, i / 16, 0, 4),
          halfAt(block, 82) * bitsAt(block, i / 16, 4, 4)};
}

Weight decodeQ3K(const std::byte* block, int i) {
  const int scale = stripedAt(block, 96, 8, 4, i / 16) + 16 * stripedAt(block, 104, 4, 2, i / 16);
  return {stripedAt(block, 32, 32, 2, i) + 4 * stripedAt(block, 0, 32, 1, i) - 4,
          halfAt(block, 108) * (scale - 32)};
}

/// Gives a code of Q4_K or Q5_K its step and its minimum.
Weight withSixBitScales(const std::byte* block, int i, int code) {
  const int group = i / 32;
  const auto sixBits = [&](int which) {
    const int at = 4 + 4 * which + group % 4;
    if (group < 4) return bitsAt(block, at, 0, 6);
    return bitsAt(block, 12 + group % 4, 4 * which, 4) + 16 * bitsAt(block, at, 6, 2);
  };
  return {code, halfAt(block, 0) * sixBits(0), halfAt(block, 2) * sixBits(1)};
}

Weight decodeQ4K(const std::byte* block, int i) {
  return withSixBitScales(block, i, stripedAt(block, 16, 32, 4, i));
}

Weight decodeQ5K(const std::byte* block, int i) {
  return withSixBitScales(block, i,
                          stripedAt(block, 48, 32, 4, i) + 16 * stripedAt(block, 16, 32, 1, i));
}

Weight decodeQ6K(const std::byte* block, int i) {
  return {stripedAt(block, 0, 64, 4, i) + 16 * stripedAt(block, 128, 32, 2, i) - 32,
          halfAt(block, 208) * signedAt(block, 192 + i / 16)};
}

Weight decodeIq4Nl(const std::byte* block, int i) {
  static constexpr std::array kLevels{-127, -104, -83, -65, -49, -35, -22, -10,
                                      1,    13,   25,  38,  53,  69,  89,  113};
  return {kLevels.begin()[nibbleAt(block, 2, i)], halfAt(block, 0)};
}

Weight decodeMxfp4(const std::byte* block, int i) {
  static constexpr std::array kDoubled{0, 1, 2, 3, 4, 6, 8, 12};
  const int nibble = nibbleAt(block, 1, i);
  return {(nibble < 8 ? 1 : -1) * kDoubled.begin()[nibble % 8],
          std::ldexp(1.0, bitsAt(block, 0) - 128)};
}

struct Row {
  int weights, bytes;
  std::string_view loader;
  BlockLayout layout;
};

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    // A block's weights and bytes, its fragment, and then the fields of `BlockLayout`.
    { 32,  18, "blocks/q4_q5",     {decodeQ40,   32, false,   0, 2, 1, 0.5}},
    { 32,  20, "blocks/q4_q5",     {decodeQ41,   32, true,    0, 4, 1, 0}},
    { 32,  22, "blocks/q4_q5",     {decodeQ50,   32, false,   0, 2, 1, 1.75}},
    { 32,  24, "blocks/q4_q5",     {decodeQ51,   32, true,    0, 4, 1, 1.25}},
    { 32,  34, "blocks/q8_0",      {decodeQ80,   32, false,   0, 2, 1, 0.75}},
    {256,  84, "blocks/q2_k",      {decodeQ2K,   16, true,   80, 4, 1, 0}},
    {256, 110, "blocks/q3_k",      {decodeQ3K,   16, false, 108, 2, 2, 2}},
    {256, 144, "blocks/q4_k_q5_k", {decodeQ4K,   32, true,    0, 4, 1, 0}},
    {256, 176, "blocks/q4_k_q5_k", {decodeQ5K,   32, true,    0, 4, 2, 1}},
    {256, 210, "blocks/q6_k",      {decodeQ6K,   16, false, 208, 2, 2, 2}},
    { 32,  18, "blocks/iq4_nl",    {decodeIq4Nl, 32, false,   0, 2, 1, 5.5, true}},
    { 32,  17, "blocks/mxfp4",     {decodeMxfp4, 32, false,   0, 1, 1, 4, true}},
});
// clang-format on
static_assert(kRows.size() == kBlockFormatNames.size());

constexpr auto kBlockFormats = [] {
  std::array<Format, kRows.size()> formats{};
  for (std::size_t i = 0; i < kRows.size(); ++i) {
    const Row& row = kRows[i];
    formats[i] = {kBlockFormatNames[i], row.weights, row.bytes, Scales::inBlock,
                  row.loader,           nullptr,     true,      &row.layout};
  }
  return formats;
}();

}  // namespace

const Format& formatOf(BlockFormat format) {
  nameOf(format);
  return kBlockFormats[static_cast<std::size_t>(format)];
}

}  // namespace wgemm

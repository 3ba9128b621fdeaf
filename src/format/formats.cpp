// The table of formats, and their host decoders.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "format/format.h"
#include "support/fail.h"
#include "wgemm/host.h"

namespace wgemm {
namespace {

/// Host data need not be aligned.
template <class T>
T loadUnaligned(const std::byte* data, std::int64_t index) {
  T value{};
  std::memcpy(&value, data + index * std::int64_t{sizeof value}, sizeof value);
  return value;
}

double decodeF32(const std::byte* data, std::int64_t index) {
  return loadUnaligned<float>(data, index);
}

double decodeF16(const std::byte* data, std::int64_t index) {
  return fromF16(loadUnaligned<std::uint16_t>(data, index));
}

double decodeBf16(const std::byte* data, std::int64_t index) {
  return fromBf16(loadUnaligned<std::uint16_t>(data, index));
}

double decodeI8(const std::byte* data, std::int64_t index) {
  return loadUnaligned<std::int8_t>(data, index);
}

double decodeI32(const std::byte* data, std::int64_t index) {
  return loadUnaligned<std::int32_t>(data, index);
}

/// The first code of a byte is in its lowest bits.
template <int kBits>
double decodeCode(const std::byte* data, std::int64_t index) {
  const auto byte = std::to_integer<unsigned>(data[index * kBits / 8]);
  return (byte >> (index * kBits % 8)) & ((1U << kBits) - 1);
}

// clang-format off
constexpr auto kFormats = std::to_array<Format>({
    // name, elements and bytes of a block, scales, WGSL loader, host decoder, fits f16
    {"f32",  1, 4, Scales::none,     "load/contiguous", decodeF32,     false},
    {"f16",  1, 2, Scales::none,     "load/contiguous", decodeF16,     true},
    {"bf16", 1, 2, Scales::none,     "load/contiguous", decodeBf16,    false},
    {"u8",   1, 1, Scales::none,     "load/bytes",      decodeCode<8>, true},
    {"i8",   1, 1, Scales::none,     "load/bytes",      decodeI8,      true},
    {"i32",  1, 4, Scales::none,     "load/gather",     decodeI32,     false},
    {"q2",   4, 1, Scales::separate, "load/quantized",  decodeCode<2>, true},
    {"q4",   2, 1, Scales::separate, "load/quantized",  decodeCode<4>, true},
    {"q8",   1, 1, Scales::separate, "load/quantized",  decodeCode<8>, true},
});
// clang-format on

consteval const Format* formatNamed(std::string_view name) {
  return &*std::ranges::find(kFormats, name, &Format::name);
}

constexpr std::array kFormatsOfDTypes{formatNamed("f32"), formatNamed("f16"),  formatNamed("u8"),
                                      formatNamed("i32"), formatNamed("bf16"), formatNamed("i8")};
static_assert(kFormatsOfDTypes.size() == kDTypeNames.size());

}  // namespace

const Format& formatOf(DType dtype) { return *kFormatsOfDTypes[static_cast<std::size_t>(dtype)]; }

void storeFloat(DType dtype, float value, std::byte* to) {
  if (dtype == DType::f32) {
    std::memcpy(to, &value, sizeof value);
    return;
  }
  const std::uint16_t bits = dtype == DType::f16 ? toF16(value) : toBf16(value);
  std::memcpy(to, &bits, sizeof bits);
}

const Format& formatOfCodes(std::string_view field, std::int64_t bits) {
  std::vector<int> widths;
  for (const Format& format : kFormats) {
    if (format.scales != Scales::separate) continue;
    if (format.bits == bits) return format;
    widths.push_back(format.bits);
  }
  failInvalid("{} is {}; expected one of {}", field, bits, fmt::join(widths, ", "));
}

}  // namespace wgemm

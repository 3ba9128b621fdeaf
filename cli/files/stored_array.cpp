#include "files/stored_array.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/fail.h"

namespace wgemm::cli {
namespace {

static_assert(std::endian::native == std::endian::little, "as WebGPU's buffers are");

constexpr ElementType kFloat16{Number::ieeeFloat, 2};
constexpr ElementType kFloat32{Number::ieeeFloat, 4};
constexpr ElementType kBfloat16{Number::brainFloat, 2};
constexpr ElementType kInt8{Number::signedInteger, 1};
constexpr ElementType kUint8{Number::unsignedInteger, 1};
constexpr ElementType kInt32{Number::signedInteger, 4};
constexpr ElementType kBool{Number::boolean, 1};

std::int64_t signExtended(std::uint64_t bits, ElementType type) {
  const int unused = 64 - 8 * type.bytes;
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

float valueOf(std::uint64_t bits, ElementType type) {
  switch (type.number) {
    case Number::signedInteger:
      return static_cast<float>(signExtended(bits, type));
    case Number::unsignedInteger:
      return static_cast<float>(bits);
    case Number::boolean:
      return bits != 0 ? 1 : 0;
    case Number::brainFloat:
    case Number::ieeeFloat:
      break;
  }
  // The narrower floats are never converted.
  const auto wide = std::bit_cast<double>(bits);
  if (std::isfinite(wide) && std::abs(wide) > std::numeric_limits<float>::max()) {
    failInvalid("it holds {}; expected values within float32's range", wide);
  }
  return static_cast<float>(wide);
}

/// A wrapped length would be a wrong one. A saturated one means the same, as lengths are clamped.
std::int32_t saturated(std::uint64_t bits, ElementType type) {
  using Range = std::numeric_limits<std::int32_t>;
  if (type.number == Number::unsignedInteger)
    return static_cast<std::int32_t>(std::min<std::uint64_t>(bits, Range::max()));
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(signExtended(bits, type), Range::min(), Range::max()));
}

std::uint64_t convert(std::uint64_t bits, ElementType type, DType target, Role role) {
  if (target == DType::f32) return std::bit_cast<std::uint32_t>(valueOf(bits, type));
  const std::int32_t value = saturated(bits, type);
  const auto expect = [&](std::int32_t least, std::int32_t largest, std::string_view what) {
    if (value >= least && value <= largest) return;
    failInvalid("it holds {}; expected {}",
                type.number == Number::signedInteger ? fmt::to_string(signExtended(bits, type))
                                                     : fmt::to_string(bits),
                what);
  };
  if (role == Role::mask) {
    expect(0, 1, "only 0 and 1 in a mask of integers, or floats to add to the scores");
  } else if (role == Role::int8s) {
    expect(-128, 127, "-128 to 127, as its operand is int8");
  } else if (role == Role::uint8s) {
    expect(0, 255, "0 to 255, as its operand is uint8");
  } else if (target == DType::u8) {
    expect(0, 255, "codes from 0 to 255");
  }
  return static_cast<std::uint32_t>(value);
}

/// Where the element at a row-major position lies in a column-major array.
std::size_t fortranPosition(const Shape& shape, std::size_t position) {
  std::size_t result = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto size = static_cast<std::size_t>(shape[axis]);
    result = result * size + position % size;
    position /= size;
  }
  return result;
}

}  // namespace

std::string ElementType::name() const {
  constexpr std::array kPrefixes{"float", "bfloat", "int", "uint"};
  if (number == Number::boolean) return "bool";
  return fmt::format("{}{}", kPrefixes[static_cast<std::size_t>(number)], 8 * bytes);
}

std::int64_t StoredArray::dataBytes() const {
  if (shape.size() > kMaxRank) failInvalid("it has over {} axes, which is the limit", kMaxRank);
  // An empty array's other sizes must be sane too.
  std::int64_t bytes = type.bytes;
  for (const std::int64_t size : shape) {
    if (size < 0 || size > kMaxArrayBytes / bytes) {
      failInvalid("its header claims {} {}; the limit is 64 GiB of data", type.name(), shape);
    }
    bytes *= std::max<std::int64_t>(size, 1);
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

void StoredArray::checkFits(std::int64_t fileBytes) const {
  if (dataBytes() > fileBytes - dataOffset) {
    failInvalid("it is cut short: its header claims {} {}, which is {} bytes, and it holds {}",
                type.name(), shape, dataBytes(), std::max<std::int64_t>(fileBytes - dataOffset, 0));
  }
}

DType decodedType(ElementType type, Role role) {
  const bool isFloat = type.number == Number::ieeeFloat || type.number == Number::brainFloat;
  const bool isInteger = !isFloat && type != kBool;
  const auto expect = [&](bool holds, std::string_view what) {
    if (!holds) failInvalid("it holds {}; expected {}", type.name(), what);
  };
  switch (role) {
    case Role::codes:
      expect(!isFloat, "uint8 codes, as `wgemm quantize` writes them, or blocks for --format");
      return DType::u8;
    case Role::lengths:
      expect(isInteger, "lengths as integers, such as int64");
      return DType::i32;
    case Role::bytes:
      expect(type == kInt8 || type == kUint8, "int8 or uint8");
      return type == kInt8 ? DType::i8 : DType::u8;
    case Role::int8s:
    case Role::uint8s:
      expect(isInteger, "integers");
      return role == Role::int8s ? DType::i8 : DType::u8;
    case Role::zeroPoints:
    case Role::mask:
      if (!isFloat) return DType::u8;
      break;
    case Role::values:
    case Role::weights:
      break;
  }
  if (type == kBfloat16) return DType::bf16;
  return type == kFloat16 ? DType::f16 : DType::f32;
}

bool isConverted(ElementType type, Role role) {
  const std::array byDType{kFloat32, kFloat16,  role == Role::mask ? kBool : kUint8,
                           kInt32,   kBfloat16, kInt8};
  static_assert(std::tuple_size_v<decltype(byDType)> == kDTypeNames.size());
  return type != byDType[static_cast<std::size_t>(decodedType(type, role))];
}

HostArray decode(const StoredArray& stored, std::vector<std::byte> data, Role role) {
  const ElementType type = stored.type;
  const DType target = decodedType(type, role);
  const bool converted = isConverted(type, role);
  if (!converted && !stored.bigEndian && !stored.fortranOrder) {
    return {target, stored.shape, std::move(data)};
  }

  const auto from = static_cast<std::size_t>(type.bytes);
  const auto to = static_cast<std::size_t>(bytesOf(target));
  const std::size_t count = data.size() / from;
  HostArray array{target, stored.shape, std::vector<std::byte>(count * to)};
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t source = stored.fortranOrder ? fortranPosition(stored.shape, i) : i;
    std::uint64_t bits =
        readUnsigned(std::span(data).subspan(source * from, from), stored.bigEndian);
    if (converted) bits = convert(bits, type, target, role);
    std::memcpy(&array.data[i * to], &bits, to);
  }
  return array;
}

std::uint64_t readUnsigned(std::span<const std::byte> bytes, bool bigEndian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value =
        value << 8 | std::to_integer<std::uint64_t>(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

}  // namespace wgemm::cli

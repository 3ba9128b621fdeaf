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
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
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
  if (target == DType::i32) return static_cast<std::uint32_t>(saturated(bits, type));
  const float value = valueOf(bits, type);
  if (target == DType::f32) return std::bit_cast<std::uint32_t>(value);
  if (role == Role::mask && bits > 1) {
    failInvalid(
        "it holds {}; expected only 0 and 1 in a mask of integers, or floats to add to the scores",
        type.number == Number::signedInteger ? fmt::to_string(signExtended(bits, type))
                                             : fmt::to_string(bits));
  }
  if (value < 0 || value > 255) failInvalid("it holds {}; expected codes from 0 to 255", value);
  return static_cast<std::uint64_t>(value);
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
  if (role == Role::codes && isFloat) {
    failInvalid("it holds {}; expected uint8 codes, as `wgemm quantize` writes them", type.name());
  }
  if (role == Role::lengths) {
    if (isFloat || type == kBool)
      failInvalid("it holds {}; expected lengths as integers, such as int64", type.name());
    return DType::i32;
  }
  if (role != Role::values && !isFloat) return DType::u8;
  return type == kFloat16 ? DType::f16 : DType::f32;
}

bool isConverted(ElementType type, Role role) {
  const std::array byDType{kFloat32, kFloat16, role == Role::mask ? kBool : kUint8, kInt32};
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

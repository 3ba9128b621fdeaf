// An array as a file keeps it, and its conversion to the types that the kernels take.
#pragma once

#include <span>
#include <string>

#include "wgemm/host.h"

namespace wgemm::cli {

/// NumPy's own limit.
inline constexpr std::size_t kMaxRank = 64;
/// 64 GiB: far more than any GPU's buffer holds.
inline constexpr std::int64_t kMaxArrayBytes = std::int64_t{1} << 36;

enum class Number : std::uint8_t { ieeeFloat, brainFloat, signedInteger, unsignedInteger, boolean };

struct ElementType {
  bool operator==(const ElementType&) const = default;
  /// As NumPy would say it: "float64".
  [[nodiscard]] std::string name() const;

  Number number = Number::ieeeFloat;
  int bytes = 4;
};

struct StoredArray {
  /// Throws if the shape is past the limits.
  [[nodiscard]] std::int64_t dataBytes() const;
  /// Throws if the data would end past the end of a file of this size.
  void checkFits(std::int64_t fileBytes) const;

  ElementType type{};
  bool bigEndian = false;
  bool fortranOrder = false;
  Shape shape{};
  std::int64_t dataOffset = 0;
  bool isGguf = false;                       ///< GGUF keeps a layer's weights as N rows of K.
  std::optional<BlockFormat> blockFormat{};  ///< With it, the array is the bytes of the blocks.
};

/// What an operand is for decides what becomes of its integers.
enum class Role : std::uint8_t {
  values,      ///< f16 and bf16 stay, and all else becomes f32.
  weights,     ///< Values, or the blocks of a GGUF tensor.
  codes,       ///< Integers from 0 to 255, as u8.
  zeroPoints,  ///< Integers are packed, and taken as codes. Floats are taken as values.
  mask,        ///< Bool, and integers that are 0 or 1, as u8. Floats are taken as values.
  lengths,     ///< Integers, as i32. Those beyond its range become its least or its largest.
  bytes,       ///< int8 or uint8, and no other type, as its width would not tell which it means.
  int8s,       ///< Integers from -128 to 127, as i8.
  uint8s,      ///< Integers from 0 to 255, as u8.
};

/// The type that `decode` gives, and whether that is a change.
DType decodedType(ElementType type, Role role);
bool isConverted(ElementType type, Role role);

/// Dense, row-major and little-endian, from the array's `dataBytes()` of data.
HostArray decode(const StoredArray& stored, std::vector<std::byte> data, Role role);

/// An unsigned integer of up to 8 bytes.
std::uint64_t readUnsigned(std::span<const std::byte> bytes, bool bigEndian = false);

inline std::string_view asText(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace wgemm::cli

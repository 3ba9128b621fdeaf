// How elements are stored. Whatever depends on an element's format asks its descriptor, and never
// guesses from the number of bits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "wgemm/problem.h"

namespace wgemm {

/// Where a quantized format keeps the scales that turn its codes into values.
enum class Scales : std::uint8_t {
  none,      ///< The format is not quantized.
  separate,  ///< In an operand of their own, as in ONNX Runtime's MatMulNBits.
  inBlock,   ///< Beside the codes of each block, as in GGUF.
};

/// A quantized weight, which stands for step * code - minimum.
struct Weight {
  [[nodiscard]] double value() const { return step * code - minimum; }

  int code;
  double step, minimum = 0;
};

/// What lies in the blocks of a format that holds its own scales.
struct BlockLayout {
  Weight (*decode)(const std::byte* block, int position);
  int group;  ///< The neighbouring weights that share a step and a minimum.
  bool hasMinimums;
  /// The bytes that scale the whole block: 1 is an exponent, 2 an f16, and 4 two of them.
  int scaleOffset, scaleBytes;
  int planes;                 ///< The places from which a code's bits are collected.
  double instructions;        ///< To collect one code, for the cost model.
  bool hasOwnLevels = false;  ///< Whether its fragment takes the place of load/even_levels.
};

struct Format {
  [[nodiscard]] bool isQuantized() const { return scales != Scales::none; }
  /// Whether it is i8 or u8.
  [[nodiscard]] bool isByte() const { return bits == 8 && !isQuantized(); }
  [[nodiscard]] double bytesPerElement() const { return 1.0 * blockBytes / blockSize; }
  /// Returns the width by which runs are sized: an element's, rounded down to a power of two.
  [[nodiscard]] int runBits() const {
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(8 * blockBytes / blockSize)));
  }

  std::string_view name;  ///< Tuning keys contain it, so it must be unique and never change.
  /// A block is the smallest group of elements that fills whole bytes and can be decoded alone.
  int blockSize = 1, blockBytes = 1;
  Scales scales;
  /// The WGSL fragment that loads and decodes a contiguous run of elements.
  std::string_view loader;
  /// Decodes an element on the host. Where the scales are separate, it returns the bare code; where
  /// they are in the blocks, `layout` decodes instead.
  double (*decode)(const std::byte* blocks, std::int64_t index);
  /// Whether it may enter f16 matrices unasked, given that any separate scales may.
  bool fitsF16;
  const BlockLayout* layout = nullptr;  ///< With `Scales::inBlock`.
  /// Offsets and strides count elements, which have this many bits. The elements of a block that
  /// holds its scales have no address of their own, so such a format counts bytes instead.
  int bits = scales == Scales::inBlock ? 8 : 8 * blockBytes / blockSize;
};

constexpr bool isFloat(DType dtype) {
  return dtype == DType::f32 || dtype == DType::f16 || dtype == DType::bf16;
}
constexpr bool isByte(DType dtype) { return dtype == DType::i8 || dtype == DType::u8; }

/// The type must be a valid one. `u8` gives plain bytes, which are no codes.
const Format& formatOf(DType dtype);
/// Throws if it is no valid enumerator.
const Format& formatOf(BlockFormat format);

/// Rounds to the nearest value of a floating-point type, and stores that.
void storeFloat(DType dtype, float value, std::byte* to);

/// Returns the format of MatMulNBits codes. Throws, naming `field`, if there is none of that width.
const Format& formatOfCodes(std::string_view field, std::int64_t bits);

}  // namespace wgemm

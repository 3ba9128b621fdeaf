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

struct Format {
  [[nodiscard]] bool isQuantized() const { return scales != Scales::none; }
  [[nodiscard]] double bytesPerElement() const { return 1.0 * blockBytes / blockSize; }
  /// Returns the width by which runs are sized: an element's, rounded down to a power of two.
  [[nodiscard]] int runBits() const {
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(8 * blockBytes / blockSize)));
  }

  std::string_view name;  ///< Tuning keys contain it, so it must be unique and never change.
  /// A block is the smallest group of elements that fills whole bytes and can be decoded alone.
  int blockSize, blockBytes;
  Scales scales;
  /// The WGSL fragment that loads and decodes a contiguous run of elements.
  std::string_view loader;
  /// Decodes an element on the host. Where the scales are separate, it returns the bare code.
  double (*decode)(const std::byte* blocks, std::int64_t index);
  /// Whether f16 holds every value exactly, given that it holds any separate scales.
  bool fitsF16;
  /// Offsets and strides count elements, which have this many bits. The elements of a block that
  /// holds its scales have no address of their own, so such a format counts bytes instead.
  int bits = scales == Scales::inBlock ? 8 : 8 * blockBytes / blockSize;
};

/// The type must be a valid one. `u8` gives plain bytes, which are no codes.
const Format& formatOf(DType dtype);

/// Returns the format of MatMulNBits codes. Throws, naming `field`, if there is none of that width.
const Format& formatOfCodes(std::string_view field, std::int64_t bits);

}  // namespace wgemm

// The operands of a loop nest, and how each of them lies in memory.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "format/format.h"
#include "problem/size.h"
#include "wgemm/problem.h"

namespace wgemm {

/// One row of an operation's table of operands, such as gemm/product/operands.h.
struct Operand {
  /// The axes that an operand may depend on, besides the batch.
  enum class Axes : std::uint8_t { mk, kn, mn, mnk };

  constexpr bool operator==(const Operand& other) const { return index == other.index; }

  const char* name = "";  ///< Its name in shaders.
  /// Its place in a loop nest, and the order of bindings. It is unrelated to the value of `slot`.
  std::uint8_t index = 0;
  Slot slot = Slot::a;  ///< Where callers give it.
  Axes axes = Axes::mnk;
  /// Each output reads only its own element of it, so it may be the very memory of the output.
  bool allowsInPlace = false;
};

inline constexpr std::size_t kMaxOperands = 19;
/// Every operation has one output, which is bound last.
inline constexpr Operand kOut{"out", kMaxOperands - 1, Slot::out, Operand::Axes::mn};
/// The word that ends one loop early, for a problem with `lengthUpTo`: see problem/length.h.
inline constexpr Operand kLength{"length", kMaxOperands - 2, Slot::length, Operand::Axes::mn};

/// The side of a block of packed weights, which is that of the largest subgroup matrices.
inline constexpr std::int64_t kPackedBlock = 16;

/// A linear function of a loop nest's axes.
struct Index {
  Size offset{};
  Sizes strides{};
};

/// An operand in memory, counted in elements from the start of its buffer. The stride along an axis
/// that it does not depend on is 0, so broadcasts and transposes need no special treatment.
struct View : Index {
  [[nodiscard]] int bits() const { return format->bits; }
  /// Counts the elements from the first to the last of those at one point of the loops.
  [[nodiscard]] Size span() const {
    if (!pairStride) return innerSpan;
    return sizeLike(*pairStride, saturatingSum(innerSpan.value, pairStride->value));
  }
  [[nodiscard]] bool isTemporary() const { return !temporary.empty(); }

  Slot buffer = Slot::a;
  /// It is set by `temporaryView`. Until scratch is laid out, the offset counts from its start.
  std::string_view temporary{};
  const Format* format = &formatOf(DType::f32);
  /// The operands that hold its scales and zero points, if its format keeps them separately.
  const Operand *scales = nullptr, *zeroPoints = nullptr;
  /// The view advances by its stride once in this many steps along k, as blocks and their scales
  /// do.
  std::int64_t kBlock = 1;
  /// With it, columns come in pairs, as a gated layer's do. The view advances by its stride once
  /// for each pair, and a pair's second column lies this far from its first.
  std::optional<Size> pairStride{};
  /// With them, it lies as a transposed convolution's output does: these are the elements from one
  /// row and from one column to the next, and it has no stride along the pixels of a phase.
  std::optional<std::array<Size, 2>> pixelPitches{};
  /// Rows may be accessed up to the next multiple of this many elements.
  std::int64_t padding = 1;
  /// An operand may have an axis that is no loop of the nest and is never cut, such as attention's
  /// head size. This counts the elements from its first to its last.
  Size innerSpan = 1;
  /// Above 0, each run of this many steps along its outer axis lies in a buffer of its own. Such a
  /// nest runs one part at a time: see plan/pieces.h.
  std::int64_t partRows = 0;
  std::size_t part = 0;  ///< Which of the slot's buffers it lies in.
  bool isPacked = false;
  /// Its strides are those of rows along k, but each `kPackedBlock` rows hold their elements in
  /// square blocks: see address/blocked.
  bool isBlocked = false;
  /// Where each further section of packed weights begins, in bytes, or 0: see `Packing`.
  std::array<std::int64_t, 3> sections{};
  bool sharesOutputBuffer = false;
  /// Its binding is sure to begin with its first element, so the shader needs no offset.
  bool startsBinding = false;
};

/// Returns a view of the temporary with this name, whose place in the scratch is known only at
/// bind.
inline View temporaryView(std::string_view name, const Format& format, Sizes strides) {
  View view;
  view.offset = Size::varying(0, 128 / format.bits);
  view.strides = std::move(strides);
  view.buffer = Slot::scratch;
  view.temporary = name;
  view.format = &format;
  return view;
}

}  // namespace wgemm

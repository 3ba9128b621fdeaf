// The one thing that kernels compute, and that every problem is lowered to:
//
//   out[batch, m, n] = epilogue(sum over k of a[batch, m, k] * b[batch, k, n])
//
// Every operand has a stride on every axis, 0 where it does not depend on it. So broadcasting and
// transposes need no further words, and a and b can trade places.
#pragma once

#include <array>
#include <optional>

#include "format/format.h"
#include "problem/size.h"
#include "wgemm/problem.h"

namespace wgemm {

/// A linear function of the product's axes.
struct Index {
  Size offset{};
  Sizes strides{};
};

/// An operand in memory, counted in elements from the start of its buffer.
struct View : Index {
  [[nodiscard]] int bits() const { return format->bits; }

  Slot buffer = Slot::a;
  const Format* format = &formatOf(DType::f32);
  /// This many steps along k share an element, as in the scales of quantized weights.
  std::int64_t kBlock = 1;
  /// Rows may be accessed up to the next multiple of this many elements.
  std::int64_t padding = 1;
  bool isPacked = false;
  bool sharesOutputBuffer = false;
  /// Its binding is sure to begin with its first element, so the shader needs no offset.
  bool startsBinding = false;
};

/// Turns a view into a convolution's matrix of patches: one line for each output pixel, with the
/// filter's taps and channels along k. The view's own strides only select the image and the group.
struct Window {
  struct SpatialAxis {
    Size input, output;  ///< ProblemShape.
    Size pitch;          ///< Elements from one input pixel to the next.
    Size padBefore;
    std::int64_t taps = 1, stride = 1, dilation = 1;
    bool padded = false;  ///< Some tap may fall outside the image.
  };

  Slot role = Slot::a;
  SpatialAxis rows, columns;
  std::int64_t channels = 1;  ///< In a group.
  Size channelPitch;
  bool channelsLast = true;  ///< k runs over (row, column, channel), not (channel, row, column).
  Size stackedImages = 1;    ///< Images that lie one below the other and share the pixel axis.
  Index pixel;               ///< The output pixel, counted row by row.
  Index tap;                 ///< The position along the whole of k, of which this may be a piece.
};

/// The numbers of `Epilogue`.
struct Finish {
  float alpha = 1, beta = 1;
  Activation activation = Activation::none;
  std::array<float, 2> parameters{};  ///< The slope, or the bounds of the clip.
};

inline constexpr std::array kRoles{Slot::a,    Slot::b,      Slot::scales, Slot::zeroPoints,
                                   Slot::bias, Slot::addend, Slot::out};

struct Product {
  [[nodiscard]] std::size_t batchRank() const { return extents.size() - 3; }
  [[nodiscard]] std::size_t mAxis() const { return extents.size() - 3; }
  [[nodiscard]] std::size_t nAxis() const { return extents.size() - 2; }
  [[nodiscard]] std::size_t kAxis() const { return extents.size() - 1; }
  [[nodiscard]] const Size& m() const { return extents[mAxis()]; }
  [[nodiscard]] const Size& n() const { return extents[nAxis()]; }
  [[nodiscard]] const Size& k() const { return extents[kAxis()]; }
  [[nodiscard]] Size batch() const;
  /// The axis other than k that a or b spans.
  [[nodiscard]] std::size_t outerAxis(Slot role) const {
    return role == Slot::a ? mAxis() : nAxis();
  }

  [[nodiscard]] bool has(Slot role) const { return views_[position(role)].has_value(); }
  [[nodiscard]] const View& operator[](Slot role) const { return views_[position(role)].value(); }
  View& operator[](Slot role) { return views_[position(role)].value(); }
  void set(Slot role, std::optional<View> view) { views_[position(role)] = std::move(view); }

  [[nodiscard]] bool isImage(Slot role) const { return window && window->role == role; }
  [[nodiscard]] bool isQuantized(Slot role) const { return (*this)[role].format->isQuantized(); }
  /// Whether a or b has only values that f16 matrices may be given.
  [[nodiscard]] bool fitsF16(Slot role) const;

  /// Visits the views, and the window's indices.
  template <class Visit>
  void forEachIndex(const Visit& visit) {
    for (std::optional<View>& view : views_) {
      if (view) visit(*view);
    }
    if (window) {
      visit(window->pixel);
      visit(window->tap);
    }
  }

  Sizes extents;  ///< At least one batch axis, then m, n and k.
  /// With k split, each of `slices` ranges of `sliceK` has sums of its own, and out's stride along
  /// k leads from one slice's to the next's.
  Size slices = 1;
  std::optional<Size> sliceK;
  std::optional<Window> window;
  Finish finish;
  Precision precision;

 private:
  static std::size_t position(Slot role) { return static_cast<std::size_t>(role); }
  std::array<std::optional<View>, kRoles.size()> views_;
};

}  // namespace wgemm

#pragma once

#include <numeric>

#include "problem/operand.h"

namespace wgemm {

/// A transposed convolution of stride s is s ordinary ones of stride 1 along each dimension, which
/// are its phases. Phase p gives the outputs p, p + s, p + 2s and so on, from those taps of the
/// filter that meet no inserted zero there. The phases are the last batch axis.
struct Phases {
  struct SpatialAxis {
    /// Returns the distance between the taps of one phase.
    [[nodiscard]] std::int64_t period() const { return count / std::gcd(count, dilation); }
    [[nodiscard]] bool isUneven() const { return period() != count || taps % count != 0; }

    /// The transposed convolution's own numbers. `count` is its stride.
    std::int64_t count = 1, dilation = 1, taps = 1, padBefore = 0;
    Size outputs = 1;  ///< Of all phases together. The last pixel of a phase may lie beyond them.
    Size tapPitch;     ///< Elements from one tap of the filter to the next.
  };

  [[nodiscard]] std::int64_t count() const { return rows.count * columns.count; }
  /// Whether some phases have fewer taps than others. The nest's k is then that of the longest.
  [[nodiscard]] bool isUneven() const { return rows.isUneven() || columns.isUneven(); }

  Operand filter;  ///< It has no stride along k: its `innerSpan` covers all taps and channels.
  SpatialAxis rows, columns;
  Size channelPitch;  ///< Of the filter's input channels.
  Index phase;        ///< Counted row by row.
};

/// Implicit GEMM: makes an image read as a matrix of patches, with a line for each output pixel and
/// the filter's taps and channels along k. The view's own strides select the image and the group.
struct Im2col {
  /// With `phases`, it describes one phase, and the numbers are bounds that hold for them all.
  struct SpatialAxis {
    Size input = 1, output = 1;  ///< In pixels.
    Size pitch;                  ///< Elements from one input pixel to the next.
    Size padBefore;
    std::int64_t taps = 1, stride = 1, dilation = 1;
    std::int64_t reach = 0;  ///< From the first input pixel of a patch to its last.
    bool padded = false;     ///< Some tap may fall outside the image.
  };

  Operand operand;  ///< The one that is the image.
  SpatialAxis rows, columns;
  /// It has one dimension: a single row, whose pitch is its length. That row may be cut.
  bool isLine = false;
  std::int64_t channels = 1;  ///< In a group.
  Size channelPitch;
  bool channelsLast = true;  ///< k runs over (row, column, channel), not (channel, row, column).
  Size stackedImages = 1;    ///< Images that lie one below the other and share the pixel axis.
  Index pixel;               ///< The output pixel, counted row by row.
  Index tap;                 ///< The position along the whole of k, of which this may be a piece.
  std::optional<Phases> phases;
};

}  // namespace wgemm

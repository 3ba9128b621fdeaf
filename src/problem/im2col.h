#pragma once

#include "problem/operand.h"

namespace wgemm {

/// Implicit GEMM: makes an image read as a matrix of patches, with a line for each output pixel and
/// the filter's taps and channels along k. The view's own strides select the image and the group.
struct Im2col {
  struct SpatialAxis {
    Size input, output;  ///< In pixels.
    Size pitch;          ///< Elements from one input pixel to the next.
    Size padBefore;
    std::int64_t taps = 1, stride = 1, dilation = 1;
    bool padded = false;  ///< Some tap may fall outside the image.
  };

  Operand operand;  ///< The one that is the image.
  SpatialAxis rows, columns;
  std::int64_t channels = 1;  ///< In a group.
  Size channelPitch;
  bool channelsLast = true;  ///< k runs over (row, column, channel), not (channel, row, column).
  Size stackedImages = 1;    ///< Images that lie one below the other and share the pixel axis.
  Index pixel;               ///< The output pixel, counted row by row.
  Index tap;                 ///< The position along the whole of k, of which this may be a piece.
};

}  // namespace wgemm

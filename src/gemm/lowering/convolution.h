#pragma once

#include "wgemm/problem.h"

namespace wgemm {

/// Every kind of convolution, with the attributes of two dimensions. Its tensors are as given.
struct Convolution : Conv2d {
  /// These throw unless each attribute is valid by itself.
  Convolution(const Conv2d& conv);
  Convolution(const Conv1d& conv);
  Convolution(const ConvTranspose& conv);

  bool isLine = false;  ///< It has one dimension, which is the width.
  bool isTransposed = false;
  std::array<std::int64_t, 2> outputPadding{};
};

/// A problem with an a, a b and an epilogue.
using GemmProblem = std::variant<Matmul, Convolution>;

/// Returns the layout that the filter has, whether or not `filterLayout` is set.
FilterLayout filterLayoutOf(const Convolution& conv);

}  // namespace wgemm

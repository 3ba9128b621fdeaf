// Reorders and merges a product's axes, which changes how it is run and not what it computes.
#pragma once

#include "problem/product.h"

namespace wgemm {

enum class Form : std::uint8_t {
  plain,       ///< As few batch axes as can be, and the output contiguous along n if it can be.
  transposed,  ///< `plain` with a and b traded, so that few columns become few rows.
  /// For a depthwise convolution: m is one row of pixels and n is the groups, so a depends on n.
  channelwise,
  realigned,  ///< `plain`, reading copies of its misaligned operands: see realign.h.
};
inline constexpr std::array kForms{Form::plain, Form::transposed, Form::channelwise,
                                   Form::realigned};

/// The batch axes of a convolution as it is lowered. Its m is the output's columns.
enum ConvAxis : std::uint8_t { kImageAxis, kGroupAxis, kRowAxis, kConvBatchRank };

bool isDepthwise(const Product& lowered);

Product arrange(Product lowered, Form form);

}  // namespace wgemm

#include "gemm/lowering/convolution.h"

#include "problem/declaration.h"
#include "support/names.h"

namespace wgemm {
namespace {

using Numbers = std::span<const std::int64_t>;

constexpr int kAttributeBits = 24;
/// Shaders multiply two remainders of a transposed convolution's stride in 32 bits.
constexpr int kPhaseBits = 12;

void checkRange(std::string_view field, Numbers values, std::int64_t least,
                int bits = kAttributeBits) {
  const auto isValid = [&](std::int64_t value) { return value >= least && value <= (1 << bits); };
  if (std::ranges::all_of(values, isValid)) return;
  failInvalid("{} is {}; expected each from {} to 2^{}", field, values, least, bits);
}

/// Returns the values for the height and the width. `values` has `count` for each dimension, or
/// none.
template <std::size_t kCount>
std::array<std::int64_t, 2 * kCount> widened(std::string_view field, Numbers values, bool isLine,
                                             std::int64_t least) {
  const std::size_t expected = isLine ? kCount : 2 * kCount;
  if (!values.empty() && values.size() != expected) {
    failInvalid("{} is {}; expected {} number(s), as a has {} axes", field, values, expected,
                isLine ? 3 : 4);
  }
  checkRange(field, values, least);
  std::array<std::int64_t, 2 * kCount> both{};
  both.fill(least);
  for (std::size_t i = 0; i < values.size(); ++i) both[isLine ? 2 * i + 1 : i] = values[i];
  return both;
}

void adopt(Convolution& conv, const auto& given, Numbers stride, Numbers dilation, Numbers pads) {
  static_cast<Conv2d&>(conv) = {.a = given.a,
                                .b = given.b,
                                .layout = given.layout,
                                .filterLayout = given.filterLayout,
                                .stride = widened<1>("stride", stride, conv.isLine, 1),
                                .dilation = widened<1>("dilation", dilation, conv.isLine, 1),
                                .padding = given.padding,
                                .pads = widened<2>("pads", pads, conv.isLine, 0),
                                .groups = given.groups,
                                .constantB = given.constantB,
                                .epilogue = given.epilogue,
                                .out = given.out,
                                .precision = given.precision};
}

void checkAttributes(const Convolution& conv, Numbers pads) {
  if (conv.groups < 1) failInvalid("groups is {}; expected at least 1", conv.groups);
  nameOf(conv.layout);
  nameOf(conv.padding);
  if (conv.padding != Padding::given && std::ranges::max(conv.pads) > 0) {
    failInvalid("pads is {} with padding {}; expected zeros", pads, nameOf(conv.padding));
  }
  const std::string_view filterLayout = nameOf(filterLayoutOf(conv));
  if (!conv.isTransposed && filterLayoutOf(conv) > FilterLayout::hwio) {
    failInvalid(
        "filterLayout is {}; expected oihw, ohwi or hwio, as the convolution is not transposed",
        filterLayout);
  }
}

}  // namespace

Convolution::Convolution(const Conv2d& conv) {
  adopt(*this, conv, conv.stride, conv.dilation, conv.pads);
  checkAttributes(*this, conv.pads);
}

Convolution::Convolution(const Conv1d& conv) : isLine(true) {
  adopt(*this, conv, {&conv.stride, 1}, {&conv.dilation, 1}, conv.pads);
  checkAttributes(*this, conv.pads);
}

Convolution::Convolution(const ConvTranspose& conv)
    : isLine(conv.a.shape.size() == 3), isTransposed(true) {
  if (!isLine && conv.a.shape.size() != 4)
    failInvalid("a.shape is {}; expected three or four axes", toString(conv.a.shape));
  checkRange("stride", conv.stride, 1, kPhaseBits);
  adopt(*this, conv, conv.stride, conv.dilation, conv.pads);
  checkAttributes(*this, conv.pads);
  outputPadding = widened<1>("outputPadding", conv.outputPadding, isLine, 0);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::int64_t bound = std::max(stride[axis], dilation[axis]);
    if (outputPadding[axis] < bound) continue;
    failInvalid("outputPadding is {}; expected under {}, the larger of the stride and the dilation",
                conv.outputPadding, bound);
  }
}

FilterLayout filterLayoutOf(const Convolution& conv) {
  return conv.filterLayout.value_or(conv.isTransposed             ? FilterLayout::iohw
                                    : conv.layout == Layout::nhwc ? FilterLayout::ohwi
                                                                  : FilterLayout::oihw);
}

}  // namespace wgemm

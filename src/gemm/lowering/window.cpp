// How a convolution's filter moves along one dimension of the image.
#include <algorithm>

#include "gemm/lowering/lower.h"
#include "support/fail.h"

namespace wgemm {
namespace {

/// Returns the dimension's name, and throws if the input is empty along it.
std::string_view checkedName(const Convolution& conv, const Resolver& resolver, std::size_t axis,
                             const Size& input) {
  const std::string_view name = conv.isLine ? "length" : axis == 0 ? "height" : "width";
  if (input.value == 0) failInvalid("{}; expected a {} above 0", resolver.describe(Slot::a), name);
  return name;
}

void checkExtent(std::string_view owner, std::string_view name, std::int64_t extent) {
  if (extent <= kMaxExtent) return;
  fail(ErrorCode::limitExceeded, "the {}'s {} is {}; the limit is {}", owner, name, extent,
       kMaxExtent);
}

bool padsToSame(const Convolution& conv) {
  return conv.padding == Padding::sameUpper || conv.padding == Padding::sameLower;
}

std::int64_t padBeforeOf(const Convolution& conv, std::int64_t total) {
  return conv.padding == Padding::sameUpper ? total / 2 : total - total / 2;
}

}  // namespace

Im2col::SpatialAxis slide(const Convolution& conv, Resolver& resolver, std::size_t axis,
                          const Size& input, std::int64_t taps) {
  const std::string_view name = checkedName(conv, resolver, axis, input);
  const std::int64_t stride = conv.stride[axis];
  const std::int64_t reach = (taps - 1) * conv.dilation[axis] + 1;
  std::int64_t before = conv.pads[axis];
  std::int64_t total = before + conv.pads[axis + 2];
  const bool same = padsToSame(conv);
  if (same) {
    total = std::max<std::int64_t>(
        (ceilDiv(input.value, stride) - 1) * stride + reach - input.value, 0);
    before = padBeforeOf(conv, total);
  }
  if (reach > input.value + total) {
    failInvalid(
        "the filter's {} is {} ({} with dilation {}); expected at most {}, the input's {} "
        "plus pads of {}",
        name, taps, reach, conv.dilation[axis], input.value + total, input.value, total);
  }
  checkExtent("padded input", name, input.value + total);

  const std::int64_t output = (input.value + total - reach) / stride + 1;
  const bool padsVary = same && reach > 1 && stride > 1 && !input.fixed();
  const bool keepsSize = stride == 1 && total == reach - 1;
  return {.input = input,
          .output = keepsSize       ? input
                    : input.fixed() ? Size(output)
                                    : resolver.derived(output),
          .pitch = {},
          .padBefore = padsVary ? Size::varying(before) : Size(before),
          .taps = taps,
          .stride = stride,
          .dilation = conv.dilation[axis],
          .reach = reach - 1,
          .padded = padsVary || total > 0};
}

Im2col::SpatialAxis slidePhases(const Convolution& conv, Resolver& resolver, std::size_t axis,
                                const Size& input, std::int64_t taps, Phases::SpatialAxis& phases) {
  const std::string_view name = checkedName(conv, resolver, axis, input);
  const std::int64_t stride = conv.stride[axis];
  const std::int64_t span = (taps - 1) * conv.dilation[axis];
  // What the output has beyond stride * input, before any is cut.
  const std::int64_t excess = span + 1 + conv.outputPadding[axis] - stride;
  std::int64_t before = conv.pads[axis];
  std::int64_t total = before + conv.pads[axis + 2];
  if (padsToSame(conv)) {
    // A filter that is shorter than the stride leaves outputs to add, which go at the end.
    total = excess;
    before = padBeforeOf(conv, std::max<std::int64_t>(total, 0));
  }
  const std::int64_t uncut = stride * input.value + excess;
  checkExtent("output", name, std::max(uncut, uncut - total));
  if (total >= uncut) {
    failInvalid(
        "the pads of the {} add up to {}; expected less than {}, the output's {} without them",
        name, total, uncut, name);
  }

  const bool keepsSize = total == excess;
  const auto sized = [&](std::int64_t value) {
    return input.fixed() ? Size(value) : resolver.derived(value);
  };
  phases = {.count = stride,
            .dilation = conv.dilation[axis],
            .taps = taps,
            .padBefore = before,
            .outputs = keepsSize ? input * stride : sized(uncut - total),
            .tapPitch = {}};
  // Pixel q of any phase reads no input before q - behind, and none after q + ahead.
  const std::int64_t behind = std::max<std::int64_t>(span - before, 0) / stride;
  const std::int64_t ahead = ceilDiv(before, stride);
  return {.input = input,
          .output = keepsSize ? input : sized(ceilDiv(uncut - total, stride)),
          .pitch = {},
          .padBefore = behind,
          .taps = ceilDiv(taps, phases.period()),
          .stride = 1,
          .dilation = phases.dilation * phases.period() / stride,
          .reach = behind + ahead,
          .padded = !keepsSize || behind + ahead > 0};
}

}  // namespace wgemm

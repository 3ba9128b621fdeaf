// ONNX's Conv as a product: a has a line for each output pixel, and b one for each output channel.
// Groups are a batch axis.
#include <algorithm>

#include "gemm/lowering/lower.h"
#include "gemm/product/mappings.h"
#include "support/names.h"

namespace wgemm {
namespace {

/// Where each axis of an image or a filter stands. For a filter, `batch` is the output channels.
struct Positions {
  std::size_t batch, channel, row, column;
};
constexpr Positions kChannelsFirst{0, 1, 2, 3};
constexpr Positions kChannelsLast{0, 3, 1, 2};
constexpr std::array kFilterPositions{kChannelsFirst, kChannelsLast, Positions{3, 2, 0, 1}};

void checkAttributes(const Conv2d& conv, const Resolver& resolver) {
  const auto checkRange = [](std::string_view field, const auto& values, std::int64_t least) {
    if (std::ranges::min(values) < least || std::ranges::max(values) > (1 << 24)) {
      failInvalid("{} is {}; expected each from {} to 2^24", field, values, least);
    }
  };
  checkRange("stride", conv.stride, 1);
  checkRange("dilation", conv.dilation, 1);
  checkRange("pads", conv.pads, 0);
  if (conv.groups < 1) failInvalid("groups is {}; expected at least 1", conv.groups);
  nameOf(conv.padding);
  if (conv.padding != Padding::given && std::ranges::max(conv.pads) > 0) {
    failInvalid("pads is {} with padding {}; expected zeros", conv.pads, nameOf(conv.padding));
  }
  for (const Slot slot : {Slot::a, Slot::b}) {
    if (resolver.rank(slot) != 4) failInvalid("{}; expected four axes", resolver.describe(slot));
  }
  const auto usable = [](const Dim& dim) { return !dim.varies && dim.max > 0; };
  if (!std::ranges::all_of(conv.b.shape, usable)) {
    failInvalid("{}; expected a filter of fixed sizes above 0", resolver.describe(Slot::b));
  }
  if (!conv.b.strides.empty() && !conv.constantB) {
    failInvalid("b.strides is given; expected a dense filter, or constantB");
  }
}

/// `axis` is 0 for the rows and 1 for the columns.
Im2col::SpatialAxis slide(const Conv2d& conv, Resolver& resolver, std::size_t axis,
                          const Size& input, std::int64_t taps) {
  const char* const name = axis == 0 ? "height" : "width";
  if (input.value == 0) failInvalid("{}; expected a {} above 0", resolver.describe(Slot::a), name);
  const std::int64_t stride = conv.stride[axis];
  const std::int64_t reach = (taps - 1) * conv.dilation[axis] + 1;
  std::int64_t before = conv.pads[axis];
  std::int64_t total = before + conv.pads[axis + 2];
  const bool same = conv.padding == Padding::sameUpper || conv.padding == Padding::sameLower;
  if (same) {
    total = std::max<std::int64_t>(
        (ceilDiv(input.value, stride) - 1) * stride + reach - input.value, 0);
    before = conv.padding == Padding::sameUpper ? total / 2 : total - total / 2;
  }
  if (reach > input.value + total) {
    failInvalid(
        "the filter's {} is {} ({} with dilation {}); expected at most {}, the input's {} "
        "plus pads of {}",
        name, taps, reach, conv.dilation[axis], input.value + total, input.value, total);
  }
  if (input.value + total > kMaxExtent) {
    fail(ErrorCode::limitExceeded, "the padded input's {} is {}; the limit is {}", name,
         input.value + total, kMaxExtent);
  }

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
          .padded = padsVary || total > 0};
}

/// The image's stride along k, if its patches are plain lines of a matrix: those of a 1x1 filter
/// with unit strides, or the one patch of a filter as large as the image. Neither may be padded.
std::optional<Size> plainStride(const Im2col& im2col) {
  const auto pointwise = [](const Im2col::SpatialAxis& d) { return d.taps == 1 && d.stride == 1; };
  const auto whole = [](const Im2col::SpatialAxis& d) { return d.input.is(d.taps); };
  if (im2col.rows.padded || im2col.columns.padded) return std::nullopt;
  if (pointwise(im2col.rows) && pointwise(im2col.columns)) return im2col.channelPitch;
  if (!whole(im2col.rows) || !whole(im2col.columns)) return std::nullopt;

  std::array levels{std::pair(im2col.columns.taps, im2col.columns.pitch),
                    std::pair(im2col.rows.taps, im2col.rows.pitch),
                    std::pair(im2col.channels, im2col.channelPitch)};
  if (im2col.channelsLast) std::ranges::rotate(levels, levels.end() - 1);
  std::optional<Size> stride;
  std::int64_t count = 1;
  for (const auto& [extent, pitch] : levels) {
    if (extent == 1) continue;
    if (!stride) stride = pitch;
    if (!pitch.sameAs(*stride * count)) return std::nullopt;
    count *= extent;
  }
  return stride.value_or(0);
}

/// Orders k as the image is laid out, so that the image can be read in runs.
Packing packFilter(const StoredTensor& filter, const Positions& at, bool channelsLast,
                   bool depthwise) {
  std::vector<std::size_t> order{at.row, at.column};
  order.insert(channelsLast ? order.end() : order.begin(), at.channel);
  const bool alongK = packsAlongK(filter.dtype) && !depthwise;
  order.insert(alongK ? order.begin() : order.end(), at.batch);
  return packWeights(filter, order, alongK ? 3 : 1);
}

}  // namespace

void lowerConv2d(const Conv2d& conv, Resolver& resolver, Lowered& lowered) {
  checkAttributes(conv, resolver);
  const bool nhwc = nameOf(conv.layout) == "nhwc";
  const FilterLayout filterLayout =
      conv.filterLayout.value_or(nhwc ? FilterLayout::ohwi : FilterLayout::oihw);
  const std::string_view filterName = nameOf(filterLayout);
  const Positions image = nhwc ? kChannelsLast : kChannelsFirst;
  const Positions filter = kFilterPositions[static_cast<std::size_t>(filterLayout)];

  const Dim channels = conv.a.shape[image.channel];
  const std::int64_t outChannels = conv.b.shape[filter.batch].max;
  if (channels.varies) failInvalid("{}; expected fixed channels", resolver.describe(Slot::a));
  if (channels.max % conv.groups != 0 || outChannels % conv.groups != 0) {
    failInvalid("groups is {}; expected it to divide the {} input and {} output channels",
                conv.groups, channels.max, outChannels);
  }
  Im2col im2col;
  im2col.operand = kA;
  im2col.channels = channels.max / conv.groups;
  if (conv.b.shape[filter.channel].max != im2col.channels) {
    failInvalid("{} in {}; expected {} input channels, as {} in {} with {} group(s)",
                resolver.describe(Slot::b), filterName, im2col.channels, resolver.describe(Slot::a),
                nameOf(conv.layout), conv.groups);
  }
  const bool depthwise = im2col.channels == 1 && conv.groups > 1;
  const std::int64_t groupOutputs = outChannels / conv.groups;

  const auto imageSize = [&](std::size_t position) {
    return resolver.unify("", {{Slot::a, position}});
  };
  const Size images = imageSize(image.batch);
  im2col.rows = slide(conv, resolver, 0, imageSize(image.row), conv.b.shape[filter.row].max);
  im2col.columns =
      slide(conv, resolver, 1, imageSize(image.column), conv.b.shape[filter.column].max);
  const Size k = Size(im2col.channels) * im2col.rows.taps * im2col.columns.taps;
  if (k.value > kMaxExtent) {
    fail(ErrorCode::limitExceeded, "one filter has {} weights; the limit is {}", k.value,
         kMaxExtent);
  }

  Sizes outShape(4);
  outShape[image.batch] = images;
  outShape[image.channel] = outChannels;
  outShape[image.row] = im2col.rows.output;
  outShape[image.column] = im2col.columns.output;
  for (std::size_t axis = 0; axis < 4; ++axis) {
    resolver.require("the output's size there", resolver.broadcastAxis(Slot::addend, 4 - axis),
                     outShape[axis]);
  }
  resolver.require("the number of output channels", biasAxis(resolver), outChannels);
  resolveOutput(resolver, std::move(outShape));

  LoopNest& product = lowered.nest;
  product.extents = {images, conv.groups, im2col.rows.output, im2col.columns.output, groupOutputs,
                     k};
  resolver.assignLoop({Slot::a, image.batch}, kImageAxis);
  resolver.assignLoop(resolver.broadcastAxis(Slot::addend, 4 - image.batch), kImageAxis);
  const auto setLikeOutput = [&](Operand operand, const auto& strideAt) {
    const Size channel = strideAt(image.channel);
    product.set(operand, resolver.view(operand.slot,
                                       {strideAt(image.batch), channel * groupOutputs,
                                        strideAt(image.row), strideAt(image.column), channel, 0}));
  };
  setLikeOutput(kOut, [&](std::size_t at) { return resolver.stored.out.strides[at]; });
  if (resolver.has(Slot::addend)) {
    setLikeOutput(kAddend, [&](std::size_t at) {
      return resolver.stride(resolver.broadcastAxis(Slot::addend, 4 - at));
    });
  }
  if (resolver.has(Slot::bias)) {
    setLikeOutput(kBias, [&](std::size_t at) {
      return at == image.channel ? resolver.stride(biasAxis(resolver)) : Size(0);
    });
  }

  // The filter decides the order of k, unless packing can reorder it.
  im2col.channelsLast = conv.constantB ? nhwc : filterLayout != FilterLayout::oihw;
  if (conv.constantB) lowered.packing = packFilter(resolver.stored.b, filter, nhwc, depthwise);
  const Sizes& weights = lowered.packing ? lowered.packing->strides : resolver.stored.b.strides;
  product.set(
      kB,
      resolver.view(Slot::b, {0, weights[filter.batch] * groupOutputs, 0, 0, weights[filter.batch],
                              weights[im2col.channelsLast ? filter.channel : filter.column]}));

  const Sizes& pitches = resolver.stored.a.strides;
  im2col.rows.pitch = pitches[image.row];
  im2col.columns.pitch = pitches[image.column];
  im2col.channelPitch = pitches[image.channel];
  Sizes strides{pitches[image.batch], im2col.channelPitch * im2col.channels, 0, 0, 0, 0};
  if (const std::optional<Size> stride = depthwise ? std::nullopt : plainStride(im2col)) {
    strides = {strides[kImageAxis],
               strides[kGroupAxis],
               im2col.rows.pitch,
               im2col.columns.pitch,
               0,
               *stride};
  } else {
    im2col.pixel.strides = {0, 0, im2col.columns.output, 1, 0, 0};
    im2col.tap.strides = {0, 0, 0, 0, 0, 1};
    product.im2col = std::move(im2col);
  }
  product.set(kA, resolver.view(Slot::a, std::move(strides)));
}

}  // namespace wgemm

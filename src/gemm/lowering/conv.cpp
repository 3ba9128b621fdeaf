// ONNX's Conv and ConvTranspose as a product: a has a line for each output pixel, and b one for
// each output channel. Groups are a batch axis, and so are the phases of problem/im2col.h.
#include <algorithm>

#include "gemm/lowering/lower.h"
#include "gemm/product/mappings.h"
#include "support/names.h"

namespace wgemm {
namespace {

/// Where each axis of an image or a filter stands. For a filter, `batch` is the output channels.
struct Positions {
  Positions(std::string_view layout, std::string_view letters, bool isLine) {
    const std::size_t height = layout.find('h');
    const auto of = [&](char letter) {
      const std::size_t position = layout.find(letter);
      return isLine && position > height ? position - 1 : position;
    };
    batch = of(letters[0]);
    channel = of(letters[1]);
    column = of('w');
    if (!isLine) row = height;
  }

  std::size_t batch, channel, column;
  std::optional<std::size_t> row;
};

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

/// The steps of lowering one convolution, in the order of `run`.
class ConvLowering {
 public:
  ConvLowering(const Convolution& conv, Resolver& resolver, Lowered& lowered)
      : conv_(conv),
        resolver_(resolver),
        lowered_(lowered),
        image_(nameOf(conv.layout), "nc", conv.isLine),
        filter_(nameOf(filterLayoutOf(conv)), "oi", conv.isLine) {}

  void run() {
    checkTensors();
    countChannels();
    setExtents();
    setOutputs();
    setFilter();
    setImage();
  }

 private:
  [[nodiscard]] std::size_t rank() const { return conv_.isLine ? 3 : 4; }
  [[nodiscard]] bool isChannelwise() const { return im2col_.channels == 1 && conv_.groups > 1; }
  /// Whether the filter's I counts the channels of all groups, and its O those of one.
  [[nodiscard]] bool hasAllInputs() const { return filterLayoutOf(conv_) > FilterLayout::hwio; }

  /// Takes the values along the images, the groups, the rows, m, n and k, and adds that of the
  /// phases.
  [[nodiscard]] Sizes onAxes(Sizes values, const Size& phases = 0) const {
    if (conv_.isTransposed) values.insert(values.begin() + kPhaseAxis, phases);
    return values;
  }

  void checkTensors() const {
    for (const Slot slot : {Slot::a, Slot::b}) {
      if (resolver_.rank(slot) == rank()) continue;
      failInvalid("{}; expected {} axes", resolver_.describe(slot),
                  conv_.isLine ? "three" : "four");
    }
    const auto usable = [](const Dim& dim) { return !dim.varies && dim.max > 0; };
    if (!std::ranges::all_of(conv_.b.shape, usable)) {
      failInvalid("{}; expected a filter of fixed sizes above 0", resolver_.describe(Slot::b));
    }
    if (!conv_.b.strides.empty() && !conv_.constantB) {
      failInvalid("b.strides is given; expected a dense filter, or constantB");
    }
  }

  void countChannels() {
    const std::int64_t groups = conv_.groups;
    const Dim channels = conv_.a.shape[image_.channel];
    if (channels.varies) failInvalid("{}; expected fixed channels", resolver_.describe(Slot::a));
    const std::int64_t outputs =
        saturatingProduct(conv_.b.shape[filter_.batch].max, hasAllInputs() ? groups : 1);
    if (channels.max % groups != 0 || outputs % groups != 0) {
      failInvalid("groups is {}; expected it to divide the {} input and {} output channels", groups,
                  channels.max, outputs);
    }
    im2col_.channels = channels.max / groups;
    groupOutputs_ = outputs / groups;
    const std::int64_t inputs = hasAllInputs() ? channels.max : im2col_.channels;
    if (conv_.b.shape[filter_.channel].max != inputs) {
      failInvalid("{} in {}; expected {} input channels, as {} in {} with {} group(s)",
                  resolver_.describe(Slot::b), nameOf(filterLayoutOf(conv_)), inputs,
                  resolver_.describe(Slot::a), nameOf(conv_.layout), groups);
    }
  }

  Size imageSize(std::size_t position) { return resolver_.unify("", {{Slot::a, position}}); }

  Im2col::SpatialAxis slideAlong(std::size_t axis, std::size_t inImage, std::size_t inFilter) {
    const Size input = imageSize(inImage);
    const std::int64_t taps = conv_.b.shape[inFilter].max;
    if (!im2col_.phases) return slide(conv_, resolver_, axis, input, taps);
    Phases& phases = *im2col_.phases;
    return slidePhases(conv_, resolver_, axis, input, taps,
                       axis == 0 ? phases.rows : phases.columns);
  }

  void setExtents() {
    im2col_.operand = kA;
    im2col_.isLine = conv_.isLine;
    if (conv_.isTransposed) im2col_.phases.emplace().filter = kB;
    const Size images = imageSize(image_.batch);
    if (image_.row) im2col_.rows = slideAlong(0, *image_.row, filter_.row.value());
    im2col_.columns = slideAlong(1, image_.column, filter_.column);
    const Size k = Size(im2col_.channels) * im2col_.rows.taps * im2col_.columns.taps;
    if (k.value > kMaxExtent) {
      fail(ErrorCode::limitExceeded, "one filter has {} weights; the limit is {}", k.value,
           kMaxExtent);
    }
    lowered_.nest.extents = onAxes(
        {images, conv_.groups, im2col_.rows.output, im2col_.columns.output, groupOutputs_, k},
        conv_.stride[0] * conv_.stride[1]);
    resolver_.assignLoop({Slot::a, image_.batch}, kImageAxis);
  }

  [[nodiscard]] Sizes outputShape() const {
    const std::optional<Phases>& phases = im2col_.phases;
    Sizes shape(rank());
    shape[image_.batch] = lowered_.nest.extents[kImageAxis];
    shape[image_.channel] = saturatingProduct(groupOutputs_, conv_.groups);
    if (image_.row) shape[*image_.row] = phases ? phases->rows.outputs : im2col_.rows.output;
    shape[image_.column] = phases ? phases->columns.outputs : im2col_.columns.output;
    return shape;
  }

  /// `strideAt` gives the operand's stride along one of the output's axes.
  void setLikeOutput(Operand operand, const auto& strideAt) {
    const Size channel = strideAt(image_.channel);
    const Size column = strideAt(image_.column);
    const Size row = image_.row ? strideAt(*image_.row) : Size(0);
    Sizes strides{strideAt(image_.batch), channel * groupOutputs_, row, column, channel, 0};
    const bool isInterleaved = im2col_.phases && !(row.is(0) && column.is(0));
    if (isInterleaved) strides[kRowAxis] = strides[kRowAxis + 1] = 0;
    View view = resolver_.view(operand.slot, onAxes(std::move(strides)));
    if (isInterleaved)
      view.pixelPitches = {image_.row ? row : im2col_.phases->columns.outputs * column, column};
    lowered_.nest.set(operand, std::move(view));
  }

  void setOutputs() {
    Sizes shape = outputShape();
    for (const Operand term : kElementTerms) {
      for (std::size_t at = 0; at < rank() && resolver_.has(term.slot); ++at) {
        const Resolver::Axis axis = resolver_.broadcastAxis(term.slot, rank() - at);
        resolver_.require("the output's size there", axis, shape[at]);
        if (at == image_.batch) resolver_.assignLoop(axis, kImageAxis);
      }
    }
    for (const Operand term : kChannelTerms) {
      resolver_.require("the number of output channels", channelAxisOf(resolver_, term),
                        shape[image_.channel]);
    }
    resolveOutput(resolver_, std::move(shape));

    setLikeOutput(kOut, [&](std::size_t at) { return resolver_.stored.out.strides[at]; });
    for (const Operand term : kElementTerms) {
      if (!resolver_.has(term.slot)) continue;
      setLikeOutput(term, [&](std::size_t at) {
        return resolver_.stride(resolver_.broadcastAxis(term.slot, rank() - at));
      });
    }
    for (const Operand term : kChannelTerms) {
      if (!resolver_.has(term.slot)) continue;
      setLikeOutput(term, [&](std::size_t at) {
        return at == image_.channel ? resolver_.stride(channelAxisOf(resolver_, term)) : Size(0);
      });
    }
  }

  /// Orders k as the image is laid out, so that the image can be read in runs.
  [[nodiscard]] Packing packFilter() const {
    std::vector<std::size_t> order{filter_.column};
    if (filter_.row) order.insert(order.begin(), *filter_.row);
    order.insert(im2col_.channelsLast ? order.end() : order.begin(), filter_.channel);
    // The taps of one phase lie apart, so only channels can make a run along its k.
    const bool hasRuns = !conv_.isTransposed || im2col_.channelsLast;
    const bool alongK = packsAlongK(conv_.b.dtype) && !isChannelwise() && hasRuns;
    order.insert(alongK ? order.begin() : order.end(), filter_.batch);
    return packWeights(resolver_.stored.b, order, alongK ? rank() - 1 : 1);
  }

  void setFilter() {
    // The filter decides the order of k, unless it is packed or its taps have addresses of their
    // own.
    im2col_.channelsLast = conv_.constantB || conv_.isTransposed
                               ? conv_.layout == Layout::nhwc
                               : filterLayoutOf(conv_) != FilterLayout::oihw;
    if (conv_.constantB) lowered_.packing = packFilter();
    const Sizes& pitches =
        lowered_.packing ? lowered_.packing->strides : resolver_.stored.b.strides;
    const Size& output = pitches[filter_.batch];
    const Size& input = pitches[filter_.channel];
    const Size group = hasAllInputs() ? input * im2col_.channels : output * groupOutputs_;
    const Size k = im2col_.channelsLast ? input : pitches[filter_.column];
    View view = resolver_.view(Slot::b, onAxes({0, group, 0, 0, output, im2col_.phases ? 0 : k}));
    if (std::optional<Phases>& phases = im2col_.phases) {
      const auto pitchOf = [&](std::int64_t count, const Size& pitch) {
        view.innerSpan = saturatingSum(view.innerSpan.value, (pitch * (count - 1)).value);
        return count > 1 ? pitch : Size(0);
      };
      if (filter_.row) phases->rows.tapPitch = pitchOf(phases->rows.taps, pitches[*filter_.row]);
      phases->columns.tapPitch = pitchOf(phases->columns.taps, pitches[filter_.column]);
      phases->channelPitch = pitchOf(im2col_.channels, input);
    }
    lowered_.nest.set(kB, std::move(view));
  }

  void setImage() {
    const Sizes& pitches = resolver_.stored.a.strides;
    im2col_.columns.pitch = pitches[image_.column];
    im2col_.rows.pitch =
        image_.row ? pitches[*image_.row] : im2col_.columns.input * im2col_.columns.pitch;
    im2col_.channelPitch = pitches[image_.channel];
    Sizes strides{pitches[image_.batch], im2col_.channelPitch * im2col_.channels, 0, 0, 0, 0};
    const bool needsPatches = isChannelwise() || conv_.isTransposed;
    if (const std::optional<Size> stride = needsPatches ? std::nullopt : plainStride(im2col_)) {
      strides = {strides[kImageAxis],
                 strides[kGroupAxis],
                 im2col_.rows.pitch,
                 im2col_.columns.pitch,
                 0,
                 *stride};
    } else {
      im2col_.pixel.strides = onAxes({0, 0, im2col_.columns.output, 1, 0, 0});
      im2col_.tap.strides = onAxes({0, 0, 0, 0, 0, 1});
      if (im2col_.phases) im2col_.phases->phase.strides = onAxes(Sizes(6), 1);
      lowered_.nest.im2col = std::move(im2col_);
    }
    lowered_.nest.set(kA, resolver_.view(Slot::a, onAxes(std::move(strides))));
  }

  const Convolution& conv_;
  Resolver& resolver_;
  Lowered& lowered_;
  Positions image_, filter_;
  Im2col im2col_;
  std::int64_t groupOutputs_ = 0;
};

}  // namespace

void lowerConvolution(const Convolution& conv, Resolver& resolver, Lowered& lowered) {
  ConvLowering(conv, resolver, lowered).run();
}

}  // namespace wgemm

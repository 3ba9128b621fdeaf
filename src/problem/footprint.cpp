#include "problem/footprint.h"

#include <algorithm>

namespace wgemm {
namespace {

/// The first and last of some elements, rows or channels.
struct Interval {
  std::int64_t first = 0, last = 0;
};

std::int64_t steps(const View& view, bool alongK, std::int64_t length) {
  return (alongK ? ceilDiv(length, view.kBlock) : length) - 1;
}

Interval intervalOf(const LoopNest& nest, const Index& index) {
  Interval interval{index.offset.value, index.offset.value};
  for (std::size_t axis = 0; axis < nest.extents.size(); ++axis) {
    interval.last += (nest.extents[axis].value - 1) * index.strides[axis].value;
  }
  return interval;
}

/// Covers the whole input rows under the nest's pixels, and the channels under its range of k.
Interval windowInterval(const LoopNest& nest, const Window& window) {
  const Window::SpatialAxis& rows = window.rows;
  const auto inputRow = [&](std::int64_t pixel, std::int64_t tap) {
    const std::int64_t stacked = pixel / window.columns.output.value;
    const std::int64_t row =
        stacked % rows.output.value * rows.stride + tap * rows.dilation - rows.padBefore.value;
    return stacked / rows.output.value * rows.input.value +
           std::clamp<std::int64_t>(row, 0, rows.input.value - 1);
  };
  const Interval pixels = intervalOf(nest, window.pixel);
  Interval channels{0, window.channels - 1};
  if (!window.channelsLast) {
    const Interval ks = intervalOf(nest, window.tap);
    const std::int64_t taps = rows.taps * window.columns.taps;
    channels = {ks.first / taps, ks.last / taps};
  }
  return {inputRow(pixels.first, 0) * rows.pitch.value + channels.first * window.channelPitch.value,
          inputRow(pixels.last, rows.taps - 1) * rows.pitch.value +
              (window.columns.input.value - 1) * window.columns.pitch.value +
              channels.last * window.channelPitch.value};
}

std::int64_t windowReach(const Window& window, std::size_t axis, bool alongK, std::int64_t length) {
  const Window::SpatialAxis& rows = window.rows;
  if (alongK && !window.channelsLast) {
    const std::int64_t channels = ceilDiv(length - 1, rows.taps * window.columns.taps);
    return saturatingProduct(std::min(channels, window.channels - 1), window.channelPitch.value);
  }
  const std::int64_t pixels = saturatingProduct(length - 1, window.pixel.strides[axis].value);
  const std::int64_t outputRows = ceilDiv(pixels, window.columns.output.value);
  // The step into the next image passes over the input rows that no patch began in.
  const std::int64_t skipped =
      window.stackedImages.is(1)
          ? 0
          : std::max<std::int64_t>(rows.input.value - rows.output.value * rows.stride, 0);
  const std::int64_t inputRows =
      saturatingSum(saturatingProduct(outputRows, rows.stride),
                    saturatingProduct(ceilDiv(outputRows, rows.output.value), skipped));
  return saturatingProduct(inputRows, rows.pitch.value);
}

}  // namespace

ByteRange footprint(const LoopNest& nest, Operand operand) {
  const View& view = nest[operand];
  const bool spansK = operand.axes != Operand::Axes::mn;
  if (spansK && nest.k().value == 0) return {};

  Interval elements;
  if (nest.isImage(operand)) elements = windowInterval(nest, *nest.window);
  for (std::size_t axis = 0; axis < nest.extents.size(); ++axis) {
    const bool alongK = axis == nest.kAxis();
    const Size& length = alongK && !spansK ? nest.slices : nest.extents[axis];
    elements.last = saturatingSum(
        elements.last,
        saturatingProduct(steps(view, alongK, std::max<std::int64_t>(length.value, 1)),
                          view.strides[axis].value));
  }
  const std::int64_t end = view.offset.value + roundUp(elements.last + 1, view.padding);
  return {roundDown((view.offset.value + elements.first) * view.bits() / 8, 4),
          ceilDiv(end * view.bits(), 32) * 4};
}

bool hasFixedFootprint(const LoopNest& nest, Operand operand) {
  const View& view = nest[operand];
  if (!view.startsBinding || !nest.k().fixed() || !nest.slices.fixed()) return false;
  for (std::size_t axis = 0; axis < nest.extents.size(); ++axis) {
    const Size& stride = view.strides[axis];
    if (!stride.is(0) && !(stride.fixed() && nest.extents[axis].fixed())) return false;
  }
  if (!nest.isImage(operand)) return true;
  const Window& window = *nest.window;
  return nest.isFixed() &&
         std::ranges::all_of(std::array{window.rows.input, window.rows.pitch, window.columns.input,
                                        window.columns.pitch, window.channelPitch},
                             &Size::fixed);
}

std::int64_t reach(const LoopNest& nest, Operand operand, std::size_t axis, std::int64_t length) {
  const View& view = nest[operand];
  const bool alongK = axis == nest.kAxis();
  const std::int64_t linear =
      saturatingProduct(steps(view, alongK, length), view.strides[axis].value);
  if (!nest.isImage(operand)) return linear;
  return saturatingSum(linear, windowReach(*nest.window, axis, alongK, length));
}

std::int64_t leastReach(const LoopNest& nest, Operand operand) {
  const std::int64_t padding = nest[operand].padding;
  if (!nest.isImage(operand)) return padding;
  const Window& window = *nest.window;
  const Window::SpatialAxis& rows = window.rows;
  // Patches that lie wholly in the padding count as reading the nearest row.
  const std::int64_t overhang =
      rows.padBefore.value +
      std::max<std::int64_t>(rows.output.value * rows.stride - rows.input.value, 0);
  const std::int64_t height =
      (rows.taps - 1) * rows.dilation + (window.stackedImages.is(1) ? 0 : overhang);
  const std::int64_t channels = window.channelsLast ? window.channels - 1 : 0;
  return padding + saturatingProduct(height, rows.pitch.value) +
         saturatingProduct(window.columns.input.value - 1, window.columns.pitch.value) +
         saturatingProduct(channels, window.channelPitch.value);
}

}  // namespace wgemm

#include "problem/footprint.h"

#include <algorithm>

namespace wgemm {
namespace {

/// The first and last of some elements, rows or channels.
struct Interval {
  std::int64_t first = 0, last = 0;
};

/// The last step is the furthest, even in a blocked view, as its pieces are whole blocks or have a
/// power of two of steps.
std::int64_t linearReach(const LoopNest& nest, const View& view, std::size_t axis,
                         std::int64_t length) {
  return nest.distance(view, axis, length - 1);
}

Interval intervalOf(const LoopNest& nest, const Index& index) {
  Interval interval{index.offset.value, index.offset.value};
  for (std::size_t axis = 0; axis < nest.extents.size(); ++axis) {
    interval.last += (nest.extents[axis].value - 1) * index.strides[axis].value;
  }
  return interval;
}

/// Bindings cover whole rows of an image. A line is taken as a column of rows with one pixel each.
struct Rows {
  explicit Rows(const Im2col& im2col)
      : axis(im2col.isLine ? &im2col.columns : &im2col.rows),
        pixels(im2col.isLine ? 1 : im2col.columns.output.value),
        width(im2col.isLine
                  ? 0
                  : saturatingProduct(im2col.columns.input.value - 1, im2col.columns.pitch.value)) {
  }

  const Im2col::SpatialAxis* axis;
  std::int64_t pixels;  ///< The outputs of a row.
  std::int64_t width;   ///< Elements from the first pixel of an input row to its last.
};

/// The same for a view with `pixelPitches`.
struct OutputRows {
  OutputRows(const LoopNest& nest, const std::array<Size, 2>& pitches) {
    const Phases& phases = *nest.phases();
    const bool isLine = nest.im2col->isLine;
    axis = isLine ? &phases.columns : &phases.rows;
    pitch = pitches[isLine ? 1 : 0].value;
    width = isLine ? 0 : saturatingProduct(phases.columns.outputs.value - 1, pitches[1].value);
  }

  const Phases::SpatialAxis* axis;
  std::int64_t pitch, width;
};

/// Counts the rows that `length` steps along one axis advance by, wherever they begin.
std::int64_t rowsPassed(const Im2col& im2col, std::size_t axis, std::int64_t length) {
  return ceilDiv(saturatingProduct(length - 1, im2col.pixel.strides[axis].value),
                 Rows(im2col).pixels);
}

/// Covers the whole input rows under the nest's pixels, and the channels under its range of k.
Interval patchInterval(const LoopNest& nest, const Im2col& im2col) {
  const Rows cut(im2col);
  const Im2col::SpatialAxis& rows = *cut.axis;
  const auto inputRow = [&](std::int64_t pixel, std::int64_t down) {
    const std::int64_t stacked = pixel / cut.pixels;
    const std::int64_t row =
        stacked % rows.output.value * rows.stride + down - rows.padBefore.value;
    return stacked / rows.output.value * rows.input.value +
           std::clamp<std::int64_t>(row, 0, rows.input.value - 1);
  };
  const Interval pixels = intervalOf(nest, im2col.pixel);
  Interval channels{0, im2col.channels - 1};
  if (!im2col.channelsLast) {
    const Interval ks = intervalOf(nest, im2col.tap);
    const std::int64_t taps = im2col.rows.taps * im2col.columns.taps;
    channels = {ks.first / taps, ks.last / taps};
  }
  return {inputRow(pixels.first, 0) * rows.pitch.value + channels.first * im2col.channelPitch.value,
          inputRow(pixels.last, rows.reach) * rows.pitch.value + cut.width +
              channels.last * im2col.channelPitch.value};
}

std::int64_t patchReach(const Im2col& im2col, std::size_t axis, bool alongK, std::int64_t length) {
  const Im2col::SpatialAxis& rows = *Rows(im2col).axis;
  if (alongK && !im2col.channelsLast) {
    const std::int64_t channels = ceilDiv(length - 1, im2col.rows.taps * im2col.columns.taps);
    return saturatingProduct(std::min(channels, im2col.channels - 1), im2col.channelPitch.value);
  }
  const std::int64_t outputRows = rowsPassed(im2col, axis, length);
  // The step into the next image passes over the input rows that no patch began in.
  const std::int64_t skipped =
      im2col.stackedImages.is(1)
          ? 0
          : std::max<std::int64_t>(rows.input.value - rows.output.value * rows.stride, 0);
  const std::int64_t inputRows =
      saturatingSum(saturatingProduct(outputRows, rows.stride),
                    saturatingProduct(ceilDiv(outputRows, rows.output.value), skipped));
  return saturatingProduct(inputRows, rows.pitch.value);
}

/// Covers the whole output rows of the nest's pixels, in every phase.
Interval outputInterval(const LoopNest& nest, const OutputRows& rows) {
  const Rows cut(nest.im2col.value());
  const std::int64_t ofPhase = cut.axis->output.value;
  const std::int64_t all = rows.axis->outputs.value;
  const auto outputRow = [&](std::int64_t pixel, std::int64_t phase) {
    const std::int64_t stacked = pixel / cut.pixels;
    return stacked / ofPhase * all +
           std::min(stacked % ofPhase * rows.axis->count + phase, all - 1);
  };
  const Interval pixels = intervalOf(nest, nest.im2col->pixel);
  return {saturatingProduct(outputRow(pixels.first, 0), rows.pitch),
          saturatingProduct(outputRow(pixels.last, rows.axis->count - 1), rows.pitch) + rows.width};
}

}  // namespace

ByteRange footprint(const LoopNest& nest, Operand operand) {
  const View& view = nest[operand];
  const bool spansK = operand.axes != Operand::Axes::mn;
  if (spansK && nest.k().value == 0) return {};

  Interval elements;
  if (nest.isImage(operand)) elements = patchInterval(nest, *nest.im2col);
  if (view.pixelPitches) elements = outputInterval(nest, {nest, *view.pixelPitches});
  elements.last += view.span().value - 1;
  for (std::size_t axis = 0; axis < nest.extents.size(); ++axis) {
    const bool alongK = axis == nest.kAxis();
    const Size& length = alongK && !spansK ? nest.slices : nest.extents[axis];
    elements.last = saturatingSum(
        elements.last, linearReach(nest, view, axis, std::max<std::int64_t>(length.value, 1)));
  }
  const std::int64_t end = view.offset.value + roundUp(elements.last + 1, view.padding);
  return {roundDown((view.offset.value + elements.first) * view.bits() / 8, 4),
          ceilDiv(end * view.bits(), 32) * 4};
}

bool hasFixedFootprint(const LoopNest& nest, Operand operand) {
  const View& view = nest[operand];
  if (!view.startsBinding || !nest.k().fixed() || !view.span().fixed()) return false;
  if (operand.axes == Operand::Axes::mn && !nest.slices.fixed()) return false;
  for (std::size_t axis = 0; axis < nest.extents.size(); ++axis) {
    const Size& stride = view.strides[axis];
    if (!stride.is(0) && !(stride.fixed() && nest.extents[axis].fixed())) return false;
  }
  if (view.pixelPitches) {
    const Phases& phases = *nest.phases();
    return nest.isFixed() && phases.rows.outputs.fixed() && phases.columns.outputs.fixed() &&
           std::ranges::all_of(*view.pixelPitches, &Size::fixed);
  }
  if (!nest.isImage(operand)) return true;
  const Im2col& im2col = *nest.im2col;
  return nest.isFixed() &&
         std::ranges::all_of(std::array{im2col.rows.input, im2col.rows.pitch, im2col.columns.input,
                                        im2col.columns.pitch, im2col.channelPitch},
                             &Size::fixed);
}

std::int64_t reach(const LoopNest& nest, Operand operand, std::size_t axis, std::int64_t length) {
  const std::int64_t linear = linearReach(nest, nest[operand], axis, length);
  if (const auto& pitches = nest[operand].pixelPitches) {
    const OutputRows rows(nest, *pitches);
    return saturatingSum(linear,
                         saturatingProduct(rowsPassed(nest.im2col.value(), axis, length),
                                           saturatingProduct(rows.axis->count, rows.pitch)));
  }
  if (!nest.isImage(operand)) return linear;
  return saturatingSum(linear, patchReach(*nest.im2col, axis, axis == nest.kAxis(), length));
}

std::int64_t leastReach(const LoopNest& nest, Operand operand) {
  const std::int64_t padding = nest[operand].padding + nest[operand].span().value - 1;
  if (const auto& pitches = nest[operand].pixelPitches) {
    const OutputRows rows(nest, *pitches);
    return padding + saturatingProduct(rows.axis->count - 1, rows.pitch) + rows.width;
  }
  if (!nest.isImage(operand)) return padding;
  const Im2col& im2col = *nest.im2col;
  const Rows cut(im2col);
  const Im2col::SpatialAxis& rows = *cut.axis;
  // Patches that lie wholly in the padding count as reading the nearest row.
  const std::int64_t overhang =
      rows.padBefore.value +
      std::max<std::int64_t>(rows.output.value * rows.stride - rows.input.value, 0);
  const std::int64_t height = rows.reach + (im2col.stackedImages.is(1) ? 0 : overhang);
  const std::int64_t channels = im2col.channelsLast ? im2col.channels - 1 : 0;
  return padding + saturatingProduct(height, rows.pitch.value) + cut.width +
         saturatingProduct(channels, im2col.channelPitch.value);
}

}  // namespace wgemm

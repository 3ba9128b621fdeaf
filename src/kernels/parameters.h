// The numbers that a shader needs of its loop nest. Each becomes a WGSL function of the same name,
// which returns a literal if the number is fixed and reads the uniform buffer if not. The one list
// here serves both for writing the shader and for filling that buffer.
#pragma once

#include <span>
#include <string_view>

#include "problem/loop_nest.h"

namespace wgemm {

/// Calls `visit(prefix, name, value)`, where the value is a Size or a span of them. Offsets must
/// already count from their bindings.
template <class Visit>
void forEachParameter(const LoopNest& nest, std::int64_t firstWorkgroup, const Visit& visit) {
  using Span = std::span<const Size>;
  const std::size_t batchRank = nest.batchRank();
  const auto visitIndex = [&](std::string_view prefix, const Index& index, const Size& offset) {
    visit(prefix, "_offset", offset);
    visit(prefix, "_batch_strides", Span(index.strides).first(batchRank));
    visit(prefix, "_stride_m", index.strides[nest.mAxis()]);
    visit(prefix, "_stride_n", index.strides[nest.nAxis()]);
    visit(prefix, "_stride_k", index.strides[nest.kAxis()]);
  };

  visit("first", "_workgroup", Size::varying(firstWorkgroup));
  visit("batch", "_sizes", Span(nest.extents).first(batchRank));
  visit("size", "_m", nest.m());
  visit("size", "_n", nest.n());
  visit("size", "_k", nest.k());
  visit("slices", "", nest.slices);
  visit("slice", "_k", nest.sliceK.value_or(nest.k()));
  for (const Operand operand : nest.operands()) {
    const View& view = nest[operand];
    visitIndex(operand.name, view, view.startsBinding ? Size(0) : view.offset);
    if (view.pairStride) visit(operand.name, "_stride_pair", *view.pairStride);
    if (view.pixelPitches) visit(operand.name, "_pixel_pitches", Span(*view.pixelPitches));
  }
  if (const std::optional<InputActivation>& input = nest.inputActivation)
    visit(input->operand.name, "_activation_bits", Span(input->arguments));
  for (const Coordinate& coordinate : nest.coordinates) {
    visitIndex(coordinate.name, coordinate, coordinate.offset);
  }
  if (nest.attributes) {
    nest.attributes->forEachParameter([&](std::string_view name, Span words) {
      words.size() == 1 ? visit(name, "", words[0]) : visit(name, "", words);
    });
  }

  if (!nest.im2col) return;
  const Im2col& im2col = *nest.im2col;
  visitIndex("pixel", im2col.pixel, im2col.pixel.offset);
  visit("first", "_tap", im2col.tap.offset);
  visit("input", "_rows", im2col.rows.input);
  visit("input", "_columns", im2col.columns.input);
  visit("output", "_rows", im2col.rows.output);
  visit("output", "_columns", im2col.columns.output);
  visit("row", "_pad", im2col.rows.padBefore);
  visit("column", "_pad", im2col.columns.padBefore);
  visit("row", "_pitch", im2col.rows.pitch);
  visit("column", "_pitch", im2col.columns.pitch);
  visit("channel", "_pitch", im2col.channelPitch);

  if (!im2col.phases) return;
  const Phases& phases = *im2col.phases;
  visitIndex("phase", phases.phase, phases.phase.offset);
  visit("all", "_output_rows", phases.rows.outputs);
  visit("all", "_output_columns", phases.columns.outputs);
  visit("filter", "_row_pitch", phases.rows.tapPitch);
  visit("filter", "_column_pitch", phases.columns.tapPitch);
  visit("filter", "_channel_pitch", phases.channelPitch);
}

/// Calls `visit(size)` for each of those numbers.
template <class Visit>
void forEachParameterWord(const LoopNest& nest, std::int64_t firstWorkgroup, const Visit& visit) {
  forEachParameter(nest, firstWorkgroup, [&](auto /*prefix*/, auto /*name*/, const auto& value) {
    if constexpr (std::is_convertible_v<decltype(value), Size>) {
      visit(value);
    } else {
      for (const Size& size : value) visit(size);
    }
  });
}

}  // namespace wgemm

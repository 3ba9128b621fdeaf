// The numbers that a shader needs of its product. Each becomes a WGSL function of the same name,
// which returns a literal if the number is fixed and reads the uniform buffer if not. The one list
// here serves both for writing the shader and for filling that buffer.
#pragma once

#include <bit>
#include <span>
#include <string_view>

#include "problem/product.h"

namespace wgemm {

/// An operand's name in shaders.
constexpr std::string_view shaderName(Slot role) {
  return role == Slot::zeroPoints ? "zeros" : kSlotNames[static_cast<std::size_t>(role)];
}

/// Calls `visit(prefix, name, value)`, where the value is a Size or a span of them. Offsets must
/// already count from their bindings.
template <class Visit>
void forEachParameter(const Product& product, std::int64_t firstWorkgroup, const Visit& visit) {
  using Span = std::span<const Size>;
  const std::size_t batchRank = product.batchRank();
  const auto visitIndex = [&](std::string_view prefix, const Index& index, const Size& offset) {
    visit(prefix, "_offset", offset);
    visit(prefix, "_batch_strides", Span(index.strides).first(batchRank));
    visit(prefix, "_stride_m", index.strides[product.mAxis()]);
    visit(prefix, "_stride_n", index.strides[product.nAxis()]);
    visit(prefix, "_stride_k", index.strides[product.kAxis()]);
  };
  // Only the usual value is compiled in, so that other values can share one shader.
  const auto bitsOf = [](float value, float usual) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return value == usual ? Size(bits) : Size::varying(bits);
  };

  visit("first", "_workgroup", Size::varying(firstWorkgroup));
  visit("batch", "_sizes", Span(product.extents).first(batchRank));
  visit("size", "_m", product.m());
  visit("size", "_n", product.n());
  visit("size", "_k", product.k());
  visit("slices", "", product.slices);
  visit("slice", "_k", product.sliceK.value_or(product.k()));
  for (const Slot role : kRoles) {
    if (!product.has(role)) continue;
    const View& view = product[role];
    visitIndex(shaderName(role), view, view.startsBinding ? Size(0) : view.offset);
  }

  const Finish& finish = product.finish;
  const std::array activation{bitsOf(finish.parameters[0], 0), bitsOf(finish.parameters[1], 0)};
  visit("alpha", "_bits", bitsOf(finish.alpha, 1));
  visit("beta", "_bits", bitsOf(finish.beta, 1));
  visit("activation", "_bits", Span(activation));

  if (!product.window) return;
  const Window& window = *product.window;
  visitIndex("pixel", window.pixel, window.pixel.offset);
  visit("first", "_tap", window.tap.offset);
  visit("input", "_rows", window.rows.input);
  visit("input", "_columns", window.columns.input);
  visit("output", "_rows", window.rows.output);
  visit("output", "_columns", window.columns.output);
  visit("row", "_pad", window.rows.padBefore);
  visit("column", "_pad", window.columns.padBefore);
  visit("row", "_pitch", window.rows.pitch);
  visit("column", "_pitch", window.columns.pitch);
  visit("channel", "_pitch", window.channelPitch);
}

/// Whether the operand has a binding of its own. They follow the parameters', in the order of
/// kRoles.
inline bool hasOwnBinding(const Product& product, Slot role) {
  return product.has(role) && !product[role].sharesOutputBuffer;
}

}  // namespace wgemm

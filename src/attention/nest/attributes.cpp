#include "attention/nest/attributes.h"

#include <bit>
#include <cmath>

namespace wgemm {
namespace {

/// No query is this far from any key.
constexpr std::int64_t kEndlessWindow = std::int64_t{1} << 30;

std::optional<std::int64_t> windowBound(std::int64_t side) {
  return side < 0 || side >= kEndlessWindow ? std::nullopt : std::optional(side);
}

float scaleOf(const Attention& attention) {
  const auto headSize = static_cast<double>(attention.q.shape[3].max);
  return attention.scale.value_or(static_cast<float>(1 / std::sqrt(headSize)));
}

}  // namespace

AttentionAttributes::AttentionAttributes(const Attention& attention,
                                         const std::array<Size, 3>& headStrides, Size keys)
    : headSize(static_cast<int>(attention.q.shape[3].max)),
      group(attention.q.shape[1].max / attention.k.shape[1].max),
      headStrides(headStrides),
      scale(scaleOf(attention)),
      softcap(attention.softcap),
      left(windowBound(attention.window[0])),
      right(attention.causal ? 0 : windowBound(attention.window[1])),
      alignsEnds(!attention.queryOffset),
      keys_(keys),
      // Within these scales, a hidden key's weight is sure to be 0: see attention/softmax.wgsl.
      hasPlainLogits_(scale >= 0x1p-60F && scale <= 0x1p60F && softcap == 0 && !attention.sinks &&
                      (!attention.mask || attention.mask->dtype == DType::u8)) {}

void AttentionAttributes::forEachParameter(const Visit& visit) const {
  const auto word = [&](std::string_view name, const Size& size) { visit(name, {&size, 1}); };
  // Only a 0 is compiled in, so that layers with other settings can share a shader.
  const auto setting = [&](std::string_view name, std::int64_t value) {
    word(name, value == 0 ? Size(0) : Size::varying(value));
  };
  word("a_stride_head", headStrides[0]);
  word("b_stride_head", headStrides[1]);
  word("v_stride_head", headStrides[2]);
  word("all_keys", keys_);
  setting("scale_bits", std::bit_cast<std::uint32_t>(scale));
  setting("softcap_bits", std::bit_cast<std::uint32_t>(softcap));
  setting("window_left", left.value_or(0));
  setting("window_right", right.value_or(0));
}

}  // namespace wgemm

// What attention's shaders need to know besides their loop nest.
#pragma once

#include "problem/loop_nest.h"

namespace wgemm {

class AttentionAttributes final : public Attributes {
 public:
  /// `headStrides` are those of Q, K and V along a head. `keys` is Skv, before any cut.
  AttentionAttributes(const Attention& attention, const std::array<Size, 3>& headStrides,
                      Size keys);

  static const AttentionAttributes& of(const LoopNest& nest) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): engines may turn RTTI off.
    return static_cast<const AttentionAttributes&>(*nest.attributes);
  }

  void forEachParameter(const Visit& visit) const override;

  /// Whether a logit is its score times a positive constant, which the exponent can then take.
  [[nodiscard]] bool hasPlainLogits() const { return hasPlainLogits_; }

  const int headSize;        ///< Of Q and K.
  const std::int64_t group;  ///< The query heads that share a KV head.
  const std::array<Size, 3> headStrides;
  const float scale, softcap;
  /// How far a query sees to each side. A causal mask is a right bound of 0.
  const std::optional<std::int64_t> left, right;
  const bool alignsEnds;  ///< The last query stands on the last key.

 private:
  Size keys_;
  bool hasPlainLogits_;
};

}  // namespace wgemm

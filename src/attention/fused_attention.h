// Attention as one operation, which never writes its scores to memory.
#pragma once

#include "plan/operation.h"

namespace wgemm {

class FusedAttention final : public Operation {
 public:
  /// Throws unless each of the problem's fields is valid by itself.
  explicit FusedAttention(Attention attention);

  [[nodiscard]] Declaration declaration() const override { return declaration_; }
  [[nodiscard]] std::span<const Family* const> families() const override;
  [[nodiscard]] const Mapping& canonicalMapping() const override;
  [[nodiscard]] std::string tuningKind(const LoopNest& canonical) const override;
  /// Counts both products, for the keys that the causal mask and the window let through.
  [[nodiscard]] double flops(const LoopNest& lowered) const override;

 private:
  void buildNest(Resolver& resolver, Lowered& lowered) const override;

  Attention attention_;
  Declaration declaration_;
};

}  // namespace wgemm

// The dispatches that come before a kernel of the form `realigned`.
#pragma once

#include "plan/shader_set.h"
#include "plan/stage_builder.h"

namespace wgemm {

class Copies {
 public:
  /// Writes the shaders. Empty if an operand is too large for one binding, as copies are never cut.
  static std::optional<Copies> create(const Product& plain, const Product& realigned,
                                      const Target& target, ShaderSet& shaders);

  /// Adds the dispatches, and moves `realigned` to where the scratch begins.
  [[nodiscard]] bool layOut(const Product& plain, Product& realigned, std::int64_t scratchOffset,
                            const Target& target, StageBuilder& builder) const;

  [[nodiscard]] std::int64_t scratchBytes(const Product& plain, const Product& realigned,
                                          const Limits& limits) const;

 private:
  std::vector<std::pair<Slot, std::size_t>> shaders_;
};

}  // namespace wgemm

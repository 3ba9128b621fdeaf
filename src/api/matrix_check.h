// Products with known answers, which a driver's subgroup matrices must get right before they are
// used. Drivers differ in silence: Mali's count a stride in other units than the rest.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wgemm/plan.h"

namespace wgemm {

struct KnownProduct {
  Plan plan;                        ///< With one shader, and no operands but a, b and out.
  std::vector<std::uint16_t> a, b;  ///< f16, or pairs of i8.
  /// Integers, to which the f32 outputs must round. Tensor cores need not add even these exactly.
  std::vector<float> expected;
  Failure failure;  ///< What to tell the planner if they do not.
};

/// For the `Shader::needs` of a matrix kernel; empty for all others. The products run on the real
/// kernel, and between them load each operand in each layout that it can have.
std::vector<KnownProduct> knownProductsFor(const std::string& needs, const DeviceCaps& caps);

}  // namespace wgemm

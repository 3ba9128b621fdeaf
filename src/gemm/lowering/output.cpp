// The shapes of the epilogue's operands, which are checked alike for every problem.
#include "gemm/lowering/lower.h"
#include "support/fail.h"

namespace wgemm {

Resolver::Axis biasAxis(const Resolver& resolver) {
  if (!resolver.has(Slot::bias)) return {};
  const std::vector<Dim>& shape = resolver.declared(Slot::bias).shape;
  const auto isLong = [](const Dim& dim) { return dim != Dim(1); };
  if (shape.empty() || std::ranges::count_if(shape, isLong) > 1) {
    failInvalid("{}; expected one value for each output column or channel",
                resolver.describe(Slot::bias));
  }
  const auto found = std::ranges::find_if(shape, isLong);
  return {Slot::bias, found == shape.end() ? 0 : static_cast<std::size_t>(found - shape.begin())};
}

void resolveOutput(Resolver& resolver, Sizes shape) {
  if (resolver.has(Slot::addend) && resolver.rank(Slot::addend) > shape.size()) {
    failInvalid("{}; expected it to broadcast to {}", resolver.describe(Slot::addend),
                valuesOf(shape));
  }
  resolver.finish(std::move(shape));
}

}  // namespace wgemm

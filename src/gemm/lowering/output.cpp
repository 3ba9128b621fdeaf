// The shapes of the epilogue's operands, which are checked alike for every problem.
#include "gemm/lowering/lower.h"
#include "support/fail.h"

namespace wgemm {

Resolver::Axis channelAxisOf(const Resolver& resolver, Operand term) {
  if (!resolver.has(term.slot)) return {};
  const std::vector<Dim>& shape = resolver.declared(term.slot).shape;
  const auto isLong = [](const Dim& dim) { return dim != Dim(1); };
  const auto found = std::ranges::find_if(shape, isLong);
  if (found == shape.end() && term != kBias) return {};
  if (shape.empty() || std::ranges::count_if(shape, isLong) > 1) {
    failInvalid("{}; expected one value for each output column or channel",
                resolver.describe(term.slot));
  }
  return {term.slot, found == shape.end() ? 0 : static_cast<std::size_t>(found - shape.begin())};
}

void resolveOutput(Resolver& resolver, Sizes shape) {
  for (const Operand term : kElementTerms) {
    if (!resolver.has(term.slot) || resolver.rank(term.slot) <= shape.size()) continue;
    failInvalid("{}; expected it to broadcast to {}", resolver.describe(term.slot),
                valuesOf(shape));
  }
  resolver.finish(std::move(shape));
}

}  // namespace wgemm

// A gated layer as a product of N columns whose neighbours are a gate and its value. The epilogue
// then has both in one thread, and every mainloop serves it unchanged.
#include "gemm/lowering/lower.h"
#include "support/fail.h"

namespace wgemm {

void checkGatedColumns(const Resolver& resolver, Resolver::Axis columns, const Size& n) {
  const bool isPlain =
      columns.position && !resolver.declared(Slot::b).shape[*columns.position].varies;
  if (isPlain && n.value % 2 == 0) return;
  failInvalid("{}; expected a fixed and even N with gated", resolver.describe(Slot::b));
}

void pairColumns(Gating gating, LoopNest& product) {
  for (const Operand operand : product.operands()) {
    View& view = product[operand];
    const Size& stride = view.strides[product.nAxis()];
    if (followsGate(operand)) {
      view.pairStride = 0;
    } else if (gating == Gating::halves && !stride.is(0)) {
      view.pairStride = stride * (product.n().value / 2);
    }
  }
}

}  // namespace wgemm

#include "problem/lower.h"

#include "problem/declared.h"
#include "support/fail.h"

namespace wgemm {
namespace {

Finish finishOf(const Epilogue& epilogue) {
  Finish finish{.alpha = epilogue.alpha, .beta = epilogue.beta, .activation = epilogue.activation};
  if (epilogue.activation == Activation::leakyRelu) finish.parameters = {epilogue.slope, 0};
  if (epilogue.activation == Activation::clip) {
    finish.parameters = {epilogue.clipMin, epilogue.clipMax};
  }
  return finish;
}

}  // namespace

Lowered lower(const Problem& problem, const Operands<Placement>& placements, Missing missing,
              std::int64_t cap) {
  Resolver resolver(problem, placements, missing, cap);
  Lowered lowered;
  Product& product = lowered.product;
  if (const auto* matmul = std::get_if<Matmul>(&problem)) {
    lowerMatmul(*matmul, resolver, lowered);
  } else {
    lowerConv2d(std::get<Conv2d>(problem), resolver, lowered);
  }
  lowered.stored = std::move(resolver.stored);

  product.finish = finishOf(epilogueOf(problem));
  if (product.finish.beta == 0) product.set(Slot::addend, std::nullopt);
  if (lowered.packing) {
    View& b = product[Slot::b];
    b.offset = Size::varying(0, 256);
    b.padding = 128 / b.bits();
    b.isPacked = true;
    b.sharesOutputBuffer = false;
  }

  product.precision = std::visit([](const auto& op) { return op.precision; }, problem);
  if (product.precision.f16Sums && !(product.fitsF16(Slot::a) && product.fitsF16(Slot::b))) {
    failInvalid("precision.f16Sums is set and an input is f32; expected f16 inputs, or f16Inputs");
  }
  return lowered;
}

}  // namespace wgemm

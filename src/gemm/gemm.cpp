#include "gemm/gemm.h"

#include "gemm/fields.h"
#include "gemm/kernels/gemm_kernel.h"
#include "gemm/lowering/lower.h"
#include "support/fail.h"

namespace wgemm {

Gemm::Gemm(Problem problem)
    : problem_(std::move(problem)),
      declaration_{inputsOf(problem_), &outputOf(problem_)},
      epilogue_(epilogueAttributes(epilogueOf(problem_))) {
  checkFields(problem_);
}

std::span<const Family* const> Gemm::families() const {
  if (isByte(declaration_.inputs.a->dtype)) return kIntegerFamilies;
  return kGemmFamilies;
}

const Mapping& Gemm::canonicalMapping() const { return kPlain; }

void Gemm::buildNest(Resolver& resolver, Lowered& lowered) const {
  if (const auto* matmul = std::get_if<Matmul>(&problem_)) {
    lowerMatmul(*matmul, resolver, lowered);
  } else {
    lowerConv2d(std::get<Conv2d>(problem_), resolver, lowered);
  }

  LoopNest& product = lowered.nest;
  product.attributes = epilogue_;
  if (epilogueOf(problem_).beta == 0) product.erase(kAddend);
  if (lowered.packing) {
    View& b = product[kB];
    b.offset = Size::varying(0, 256);
    b.padding = 128 / b.bits();
    b.isPacked = true;
    b.sharesOutputBuffer = false;
  }
  product.precision = std::visit([](const auto& op) { return op.precision; }, problem_);
  if (product.precision.f16Sums && !(product.fitsF16(kA) && product.fitsF16(kB))) {
    failInvalid(
        "precision.f16Sums is set and an input is f32 or bf16; expected f16 inputs, or f16Inputs");
  }
  product.precision.int8Inputs = product.precision.int8Inputs && product.isQuantized(kB);
}

}  // namespace wgemm

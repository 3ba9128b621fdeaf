#include "gemm/gemm.h"

#include "gemm/fields.h"
#include "gemm/kernels/gemm_kernel.h"
#include "gemm/lowering/lower.h"
#include "gemm/product/maxima.h"
#include "gemm/product/winograd.h"
#include "kernels/matrices.h"
#include "support/fail.h"

namespace wgemm {

Gemm::Gemm(GemmProblem problem, const DeviceCaps& caps, const std::vector<Failure>& failures)
    : problem_(std::move(problem)),
      limits_(caps.limits),
      hasF16Matrices_(caps.subgroupMatrix && caps.shaderF16),
      readsBlocks_(hasF16Matrices_ && !alignsMatrices(caps)),
      packsSections_(std::ranges::count(failures, Packing::kSectionNeeds, &Failure::needs) == 0),
      declaration_(declarationOfGemm(problem_)),
      epilogue_(epilogueAttributes(epilogueOf(problem_))) {
  checkFields(problem_);
}

std::span<const Family* const> Gemm::families() const {
  if (isByte(declaration_.inputs.a->dtype)) return kIntegerFamilies;
  return kGemmFamilies;
}

const Mapping& Gemm::canonicalMapping() const { return kPlain; }

double Gemm::flops(const LoopNest& lowered) const {
  const Phases* phases = lowered.phases();
  if (phases == nullptr) return Operation::flops(lowered);
  // Each input pixel meets each tap once.
  const Im2col& im2col = lowered.im2col.value();
  double count = 2;
  for (const Size& size : std::initializer_list<Size>{
           lowered.extents[kImageAxis], lowered.extents[kGroupAxis], lowered.n(), im2col.channels,
           im2col.rows.input, im2col.columns.input, phases->rows.taps, phases->columns.taps})
    count *= static_cast<double>(size.value);
  return count;
}

void Gemm::buildNest(Resolver& resolver, Lowered& lowered) const {
  if (const auto* matmul = std::get_if<Matmul>(&problem_)) {
    lowerMatmul(*matmul, resolver, lowered);
  } else {
    lowerConvolution(std::get<Convolution>(problem_), resolver, lowered);
  }

  LoopNest& product = lowered.nest;
  product.attributes = epilogue_;
  product.inputActivation = inputActivationOf(epilogueOf(problem_));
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
}

// A permission that no kernel can use must change neither the tuning key nor the packing.
void Gemm::finishNest(Lowered& lowered) const {
  LoopNest& product = lowered.nest;
  Precision& precision = product.precision;
  precision.int8Inputs = precision.int8Inputs && product.isQuantized(kB);
  precision.splitF32 = precision.splitF32 && hasF16Matrices_ && suitsHalves(product);
  precision.winograd = precision.winograd && suitsWinograd(product);
  if (!lowered.packing) return;
  // Weights are a, not b, in a product whose output has its channels apart.
  const auto* conv = std::get_if<Convolution>(&problem_);
  const bool takesBlocks = readsBlocks_ && (conv == nullptr || conv->layout == Layout::nhwc);
  // On blocks, the tensor cores' direct sum is faster than Winograd's products in f32.
  if (takesBlocks && !precision.splitF32 && (!precision.winograd || product.fitsF16(kA)))
    blockWeights(*lowered.packing, lowered.stored.b, product, limits_);
  precision.winograd = precision.winograd && !product[kB].isBlocked;
  if (packsSections_ && (precision.splitF32 || precision.winograd))
    addSections(*lowered.packing, product, takesBlocks, limits_);
}

}  // namespace wgemm

#include "gemm/product/epilogue.h"

#include <bit>

#include "gemm/product/operands.h"
#include "support/names.h"

namespace wgemm {
namespace {

/// Only the usual value is compiled in, so that problems with other values can share one shader.
Size wordOf(float value, float usual) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return value == usual ? Size(bits) : Size::varying(bits);
}

class EpilogueAttributes final : public Attributes {
 public:
  explicit EpilogueAttributes(const Epilogue& epilogue)
      : activation_(epilogue.activation),
        alpha_(wordOf(epilogue.alpha, 1)),
        beta_(wordOf(epilogue.beta, 1)) {
    if (activation_ == Activation::leakyRelu) arguments_[0] = wordOf(epilogue.slope, 0);
    if (activation_ == Activation::clip) {
      arguments_ = {wordOf(epilogue.clipMin, 0), wordOf(epilogue.clipMax, 0)};
    }
  }

  void forEachParameter(const Visit& visit) const override {
    visit("alpha_bits", {&alpha_, 1});
    visit("beta_bits", {&beta_, 1});
    visit("activation_bits", arguments_);
  }
  [[nodiscard]] Activation activation() const { return activation_; }

 private:
  Activation activation_;
  Size alpha_, beta_;
  std::array<Size, 2> arguments_{};  ///< The slope, or the bounds of the clip.
};

}  // namespace

std::shared_ptr<const Attributes> epilogueAttributes(const Epilogue& epilogue) {
  return std::make_shared<EpilogueAttributes>(epilogue);
}

void dropEpilogue(LoopNest& product) {
  static const std::shared_ptr<const Attributes> kIdentity = epilogueAttributes({});
  for (const Operand operand : {kBias, kAddend, kAScale, kBScale}) product.erase(operand);
  product.attributes = kIdentity;
}

void addTerm(ShaderBuilder& shader, const LoopNest& product, Operand operand, int run) {
  if (product.has(operand)) shader.addQuads(operand, run);
  shader.include(product.has(operand) ? "epilogue/term" : "epilogue/no_term", operand.name);
}

void addEpilogue(ShaderBuilder& shader, const LoopNest& product, int run) {
  shader.alias("Total", sumsIntegers(product) ? "i32" : "f32");
  shader.addOutput(isGated(product) ? run / 2 : run);
  if (product[kOut].format == &formatOf(DType::i32)) {
    shader.include("epilogue/integers");
    return;
  }
  if (sumsIntegers(product)) {
    for (const Operand operand : {kAScale, kBScale}) addTerm(shader, product, operand, run);
  }
  shader.include(sumsIntegers(product) ? "epilogue/scales" : "epilogue/no_scales");
  for (const Operand operand : {kBias, kAddend}) addTerm(shader, product, operand, run);
  shader.flag("GATED", isGated(product));
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): engines may turn RTTI off.
  const auto& epilogue = static_cast<const EpilogueAttributes&>(*product.attributes);
  shader.include("epilogue/functions");
  shader.include(fmt::format("activation/{}", nameOf(epilogue.activation())));
  shader.include("epilogue/finish");
}

}  // namespace wgemm

#include "gemm/product/epilogue.h"

#include <bit>
#include <utility>

#include "gemm/product/operands.h"

namespace wgemm {
namespace {

/// Only the usual value is compiled in, so that problems with other values can share one shader.
Size wordOf(float value, float usual) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return value == usual ? Size(bits) : Size::varying(bits);
}

/// Returns the slope, or the bounds of the clip.
std::array<Size, 2> argumentsOf(Activation activation, float slope, const Epilogue& epilogue) {
  if (activation == Activation::leakyRelu) return {wordOf(slope, 0), 0};
  if (activation == Activation::clip)
    return {wordOf(epilogue.clipMin, 0), wordOf(epilogue.clipMax, 0)};
  return {};
}

class EpilogueAttributes final : public Attributes {
 public:
  explicit EpilogueAttributes(const Epilogue& epilogue)
      : activation_(epilogue.activation),
        alpha_(wordOf(epilogue.alpha, 1)),
        beta_(wordOf(epilogue.beta, 1)),
        arguments_(argumentsOf(activation_, epilogue.slope, epilogue)) {}

  void forEachParameter(const Visit& visit) const override {
    visit("alpha_bits", {&alpha_, 1});
    visit("beta_bits", {&beta_, 1});
    visit("out_activation_bits", arguments_);
  }
  [[nodiscard]] Activation activation() const { return activation_; }

 private:
  Activation activation_;
  Size alpha_, beta_;
  std::array<Size, 2> arguments_;
};

}  // namespace

std::shared_ptr<const Attributes> epilogueAttributes(const Epilogue& epilogue) {
  return std::make_shared<EpilogueAttributes>(epilogue);
}

std::optional<InputActivation> inputActivationOf(const Epilogue& epilogue) {
  const Activation activation = epilogue.inputActivation;
  if (activation == Activation::none) return std::nullopt;
  const float slope = epilogue.inputSlope.value_or(epilogue.slope);
  return InputActivation{kA, activation, argumentsOf(activation, slope, epilogue)};
}

bool hasInterleavedOperand(const LoopNest& product) {
  return std::ranges::any_of(product.operands(), [&](Operand operand) {
    return product[operand].pixelPitches.has_value();
  });
}

void dropEpilogue(LoopNest& product) {
  static const std::shared_ptr<const Attributes> kIdentity = epilogueAttributes({});
  for (const Operand operand : {kAScale, kBScale}) product.erase(operand);
  for (const Operand operand : kChannelTerms) product.erase(operand);
  for (const Operand operand : kElementTerms) product.erase(operand);
  product.attributes = kIdentity;
}

void addTerm(ShaderBuilder& shader, const LoopNest& product, Operand operand, int run) {
  if (product.has(operand)) shader.addQuads(operand, run);
  shader.include(product.has(operand) ? "epilogue/term" : "epilogue/no_term", operand.name);
}

void addEpilogue(ShaderBuilder& shader, const LoopNest& product, int run) {
  shader.alias("Total", sumsIntegers(product) ? "i32" : "f32");
  const bool isInterleaved = hasInterleavedOperand(product);
  if (isInterleaved) {
    // Neighbouring pixels of a phase are no neighbours in memory, so each is finished by itself.
    const bool areAlongN = !product.im2col.value().pixel.strides[product.nAxis()].is(0);
    shader.constant("PIXEL_RUN", areAlongN ? std::exchange(run, 1) : 1);
  }
  shader.addOutput(isGated(product) ? run / 2 : run);
  if (product[kOut].format == &formatOf(DType::i32)) {
    shader.include("epilogue/integers");
    return;
  }
  if (sumsIntegers(product)) {
    for (const Operand operand : {kAScale, kBScale}) addTerm(shader, product, operand, run);
  }
  shader.include(sumsIntegers(product) ? "epilogue/scales" : "epilogue/no_scales");
  for (const Operand operand : kChannelTerms) addTerm(shader, product, operand, run);
  for (const Operand operand : kElementTerms) addTerm(shader, product, operand, run);
  shader.flag("HAS_SLOPES", product.has(kSlopes));
  shader.flag("GATED", isGated(product));
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): engines may turn RTTI off.
  const auto& epilogue = static_cast<const EpilogueAttributes&>(*product.attributes);
  shader.addActivation(kOut, epilogue.activation());
  shader.include("epilogue/finish");
  shader.include(isInterleaved ? "epilogue/interleaved" : "epilogue/plain");
}

}  // namespace wgemm

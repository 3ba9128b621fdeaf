#include "gemm/fields.h"

#include <cmath>

#include "format/format.h"
#include "support/names.h"

namespace wgemm {
namespace {

void checkEpilogue(const Epilogue& epilogue) {
  const bool isPrelu = epilogue.activation == Activation::prelu;
  if (isPrelu && !epilogue.slopes) failInvalid("slopes is missing; expected it with prelu");
  if (const std::string_view name = nameOf(epilogue.activation); epilogue.slopes && !isPrelu)
    failInvalid("slopes is given and activation is {}; expected prelu with it", name);
  if (nameOf(epilogue.inputActivation) == "prelu")
    failInvalid("inputActivation is prelu; expected another, as slopes belong to the output");
  for (const auto& [field, value] :
       {std::pair{"alpha", epilogue.alpha}, std::pair{"beta", epilogue.beta},
        std::pair{"slope", epilogue.slope},
        std::pair{"inputSlope", epilogue.inputSlope.value_or(0)}}) {
    if (!std::isfinite(value)) failInvalid("{} is {}; expected a finite number", field, value);
  }
  const bool clips =
      epilogue.activation == Activation::clip || epilogue.inputActivation == Activation::clip;
  if (clips && !(epilogue.clipMin <= epilogue.clipMax)) {
    failInvalid("clipMin is {} and clipMax is {}; expected clipMin <= clipMax", epilogue.clipMin,
                epilogue.clipMax);
  }
}

void checkKindOfWeights(const Matmul& matmul) {
  nameOf(matmul.gated);
  if (matmul.quantization && matmul.blockFormat)
    failInvalid("blockFormat is set with a quantization; expected only one of them");
  if (matmul.quantization || matmul.blockFormat)
    checkFloat(Slot::a, matmul.a.dtype, " against quantized weights");
}

/// `matmul` is null for a convolution.
void checkFloatOperand(Slot slot, DType dtype, const Matmul* matmul) {
  if (slot >= Slot::aZeroPoint && slot <= Slot::bScale) {
    failInvalid("integer.{} is given and a.dtype is {}; expected i8 or u8 with it", nameOf(slot),
                nameOf(matmul->a.dtype));
  }
  const bool isWeights = slot == Slot::b && matmul != nullptr;
  if (isWeights && (matmul->quantization || matmul->blockFormat)) {
    if (dtype == DType::u8) return;
    failInvalid("b.dtype is {}; expected u8 {}", nameOf(dtype),
                matmul->blockFormat ? "blocks with a blockFormat" : "codes with a quantization");
  }
  if (slot == Slot::zeroPoints && dtype == DType::u8) return;
  checkFloat(slot, dtype,
             slot == Slot::zeroPoints ? ", or u8"
             : isWeights ? ", or a quantization with its scales, a blockFormat, or an a of i8 or u8"
                         : "");
}

void checkIntegerOperand(Slot slot, const Operands<const Tensor*>& inputs) {
  const DType dtype = inputs[slot]->dtype;
  if (slot == Slot::a || slot == Slot::b) {
    if (isByte(dtype)) return;
    failInvalid("a.dtype is {} and b.dtype is {}; expected both to be floats, or both i8 or u8",
                nameOf(inputs.a->dtype), nameOf(dtype));
  }
  if (slot != Slot::aZeroPoint && slot != Slot::bZeroPoint) {
    checkFloat(slot, dtype);
    return;
  }
  const Slot owner = slot == Slot::aZeroPoint ? Slot::a : Slot::b;
  if (dtype == inputs[owner]->dtype) return;
  failInvalid("{}.dtype is {}; expected {}, as {} is", nameOf(slot), nameOf(dtype),
              nameOf(inputs[owner]->dtype), nameOf(owner));
}

/// An output of i32 holds the sums as they are.
void checkBareSums(const Matmul& matmul) {
  const Epilogue& epilogue = matmul.epilogue;
  for (const auto& [field, isSet] : std::initializer_list<std::pair<std::string_view, bool>>{
           {"aScale", matmul.integer.aScale.has_value()},
           {"bScale", matmul.integer.bScale.has_value()},
           {"alpha", epilogue.alpha != 1},
           {"bias", epilogue.bias.has_value()},
           {"addend", epilogue.addend && epilogue.beta != 0},
           {"channelScale", epilogue.channelScale.has_value()},
           {"multiplier", epilogue.multiplier.has_value()},
           {"residual", epilogue.residual.has_value()},
           {"activation", epilogue.activation != Activation::none},
           {"gated", matmul.gated != Gating::none}}) {
    if (isSet)
      failInvalid("{} is set and out.dtype is i32; expected f32, f16 or bf16 with it", field);
  }
}

}  // namespace

Declaration declarationOf(const Matmul& matmul) {
  Declaration declaration = declarationOf<Matmul>(matmul);
  if (const std::optional<Quantization>& quantization = matmul.quantization) {
    declaration.inputs.scales = &quantization->scales;
    declaration.inputs.zeroPoints = pointerTo(quantization->zeroPoints);
  }
  declaration.inputs.aZeroPoint = pointerTo(matmul.integer.aZeroPoint);
  declaration.inputs.bZeroPoint = pointerTo(matmul.integer.bZeroPoint);
  declaration.inputs.aScale = pointerTo(matmul.integer.aScale);
  declaration.inputs.bScale = pointerTo(matmul.integer.bScale);
  return declaration;
}

Declaration declarationOfGemm(const GemmProblem& problem) {
  return std::visit([](const auto& op) { return declarationOf(op); }, problem);
}

const Epilogue& epilogueOf(const GemmProblem& problem) {
  return std::visit([](const auto& op) -> const Epilogue& { return op.epilogue; }, problem);
}

void checkFields(const GemmProblem& problem) {
  const Declaration declaration = declarationOfGemm(problem);
  const Operands<const Tensor*>& inputs = declaration.inputs;
  const auto* matmul = std::get_if<Matmul>(&problem);
  const bool isInteger = matmul != nullptr && isByte(matmul->a.dtype);
  if (matmul != nullptr) checkKindOfWeights(*matmul);
  for (const Slot slot : kTensorSlots) {
    const Tensor* tensor = inputs[slot];
    if (tensor == nullptr) continue;
    nameOf(tensor->dtype);
    if (isInteger) {
      checkIntegerOperand(slot, inputs);
    } else {
      checkFloatOperand(slot, tensor->dtype, matmul);
    }
    checkLayout(slot, *tensor);
  }

  if (const Activation input = epilogueOf(problem).inputActivation;
      isInteger && input != Activation::none) {
    failInvalid("inputActivation is {} and a.dtype is {}; expected floats with it", nameOf(input),
                nameOf(matmul->a.dtype));
  }
  const DType outDType = declaration.outDType();
  if (isInteger && outDType == DType::i32) {
    checkBareSums(*matmul);
  } else {
    checkFloat(Slot::out, outDType, isInteger ? ", or i32" : "");
  }
  checkLayout(*declaration.output, outDType);
  checkEpilogue(epilogueOf(problem));
}

}  // namespace wgemm

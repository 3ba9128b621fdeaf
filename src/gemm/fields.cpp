#include "gemm/fields.h"

#include <cmath>

#include "support/names.h"

namespace wgemm {
namespace {

void checkEpilogue(const Epilogue& epilogue) {
  nameOf(epilogue.activation);
  for (const auto& [field, value] :
       {std::pair{"alpha", epilogue.alpha}, std::pair{"beta", epilogue.beta},
        std::pair{"slope", epilogue.slope}}) {
    if (!std::isfinite(value)) failInvalid("{} is {}; expected a finite number", field, value);
  }
  if (epilogue.activation == Activation::clip && !(epilogue.clipMin <= epilogue.clipMax)) {
    failInvalid("clipMin is {} and clipMax is {}; expected clipMin <= clipMax", epilogue.clipMin,
                epilogue.clipMax);
  }
}

Declaration withEpilogue(const auto& op) {
  const Epilogue& epilogue = op.epilogue;
  return {{.a = &op.a,
           .b = &op.b,
           .bias = pointerTo(epilogue.bias),
           .addend = pointerTo(epilogue.addend)},
          &op.out};
}

}  // namespace

Declaration declarationOf(const Matmul& matmul) {
  Declaration declaration = withEpilogue(matmul);
  if (const std::optional<Quantization>& quantization = matmul.quantization) {
    declaration.inputs.scales = &quantization->scales;
    declaration.inputs.zeroPoints = pointerTo(quantization->zeroPoints);
  }
  return declaration;
}

Declaration declarationOf(const Conv2d& conv) { return withEpilogue(conv); }

Operands<const Tensor*> inputsOf(const Problem& problem) {
  return std::visit([](const auto& op) { return declarationOf(op).inputs; }, problem);
}

const Output& outputOf(const Problem& problem) {
  return std::visit([](const auto& op) -> const Output& { return op.out; }, problem);
}

const Epilogue& epilogueOf(const Problem& problem) {
  return std::visit([](const auto& op) -> const Epilogue& { return op.epilogue; }, problem);
}

void checkFields(const Problem& problem) {
  const Operands<const Tensor*> inputs = inputsOf(problem);
  for (const Slot slot : kTensorSlots) {
    const Tensor* tensor = inputs[slot];
    if (tensor == nullptr) continue;
    nameOf(tensor->dtype);
    const bool mayBeCodes =
        slot == Slot::zeroPoints || (slot == Slot::b && inputs.scales != nullptr);
    if (!mayBeCodes || tensor->dtype == DType::i32) {
      checkFloat(slot, tensor->dtype,
                 mayBeCodes        ? ", or u8"
                 : slot == Slot::b ? ", or a quantization with its scales"
                                   : "");
    }
    checkLayout(slot, *tensor);
  }

  const Output& out = outputOf(problem);
  const DType outDType = out.dtype.value_or(inputs.a->dtype);
  checkFloat(Slot::out, outDType);
  checkLayout(out, outDType);
  checkEpilogue(epilogueOf(problem));
}

}  // namespace wgemm

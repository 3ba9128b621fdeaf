#include "gemm/fields.h"

#include <cmath>

#include "problem/declaration.h"
#include "support/names.h"

namespace wgemm {
namespace {

void checkFloat(Slot slot, DType dtype) {
  if (dtype != DType::f32 && dtype != DType::f16) {
    failInvalid("{}.dtype is {}; expected f32 or f16{}", nameOf(slot), nameOf(dtype),
                slot == Slot::b ? ", or a quantization with its scales" : "");
  }
}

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

}  // namespace

Operands<const Tensor*> inputsOf(const Problem& problem) {
  Operands<const Tensor*> inputs;
  std::visit(
      [&](const auto& op) {
        inputs.a = &op.a;
        inputs.b = &op.b;
        if (op.epilogue.bias) inputs.bias = &*op.epilogue.bias;
        if (op.epilogue.addend) inputs.addend = &*op.epilogue.addend;
      },
      problem);
  const auto* matmul = std::get_if<Matmul>(&problem);
  if (matmul != nullptr && matmul->quantization) {
    inputs.scales = &matmul->quantization->scales;
    if (matmul->quantization->zeroPoints) inputs.zeroPoints = &*matmul->quantization->zeroPoints;
  }
  return inputs;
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
    if (!mayBeCodes) checkFloat(slot, tensor->dtype);
    checkLayout(slot, *tensor);
  }

  const Output& out = outputOf(problem);
  const DType outDType = out.dtype.value_or(inputs.a->dtype);
  checkFloat(Slot::out, outDType);
  checkLayout(out, outDType);
  checkEpilogue(epilogueOf(problem));
}

}  // namespace wgemm

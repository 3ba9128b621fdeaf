#include "problem/declared.h"

#include <cmath>

#include "problem/resolver.h"
#include "support/names.h"

namespace wgemm {
namespace {

void checkDims(Slot slot, std::string_view field, const std::vector<Dim>& dims, std::int64_t most) {
  if (dims.size() > kMaxRank) {
    failInvalid("{}.{} has {} axes; expected at most {}", nameOf(slot), field, dims.size(),
                kMaxRank);
  }
  for (const Dim& dim : dims) {
    if (dim.max < 0 || dim.max > most) {
      fail(dim.max < 0 ? ErrorCode::invalidArgument : ErrorCode::limitExceeded,
           "{}.{} is {}; expected each from 0 to {}", nameOf(slot), field, toString(dims), most);
    }
    if (dim.multipleOf < 1 || (dim.multipleOf > 1 && (!dim.varies || dim.multipleOf > dim.max))) {
      failInvalid("{}.{} has a multipleOf of {}; expected 1 to {}", nameOf(slot), field,
                  dim.multipleOf, dim.varies ? std::max<std::int64_t>(dim.max, 1) : 1);
    }
  }
}

void checkAlignment(Slot slot, std::int64_t alignment, DType dtype) {
  if (!isPowerOfTwo(alignment) || alignment < bytesOf(dtype) || alignment > kMaxExtent) {
    failInvalid(
        "{}.alignment is {}; expected a power of two from {} bytes, one {} element, to 2^30",
        nameOf(slot), alignment, bytesOf(dtype), nameOf(dtype));
  }
}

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

std::string toString(const std::vector<Dim>& dims) {
  std::string text;
  for (const Dim& dim : dims) {
    if (!text.empty()) text += ", ";
    if (!dim.varies) {
      text += fmt::format("{}", dim.max);
    } else if (dim.multipleOf == 1) {
      text += fmt::format("upTo({})", dim.max);
    } else {
      text += fmt::format("upTo({}, {})", dim.max, dim.multipleOf);
    }
  }
  return "[" + text + "]";
}

void checkFields(const Problem& problem) {
  const Operands<const Tensor*> inputs = inputsOf(problem);
  for (const Slot slot : kOperandSlots) {
    const Tensor* tensor = inputs[slot];
    if (tensor == nullptr) continue;
    nameOf(tensor->dtype);
    const bool mayBeCodes =
        slot == Slot::zeroPoints || (slot == Slot::b && inputs.scales != nullptr);
    if (!mayBeCodes) checkFloat(slot, tensor->dtype);
    checkDims(slot, "shape", tensor->shape, kMaxExtent);
    checkDims(slot, "strides", tensor->strides, kMaxStride);
    checkAlignment(slot, tensor->alignment, tensor->dtype);
  }

  const Output& out = outputOf(problem);
  const DType outDType = out.dtype.value_or(inputs.a->dtype);
  checkFloat(Slot::out, outDType);
  checkDims(Slot::out, "strides", out.strides, kMaxStride);
  checkAlignment(Slot::out, out.alignment, outDType);
  checkEpilogue(epilogueOf(problem));
}

}  // namespace wgemm

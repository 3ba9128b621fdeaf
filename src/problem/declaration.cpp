#include "problem/declaration.h"

#include "format/format.h"
#include "support/arithmetic.h"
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
    if (dim.fromBuffer && (field != "shape" || !dim.varies || dim.max % dim.multipleOf != 0)) {
      failInvalid(
          "{}.{} is {}; expected lengthUpTo only in a shape, and up to one of its multiples",
          nameOf(slot), field, toString(dims));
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

}  // namespace

DType Declaration::outDType() const {
  if (output->dtype) return *output->dtype;
  const DType first = (inputs.a != nullptr ? inputs.a : inputs.q)->dtype;
  if (!isByte(first)) return first;
  return inputs.aScale != nullptr || inputs.bScale != nullptr ? DType::f32 : DType::i32;
}

std::string toString(const std::vector<Dim>& dims) {
  std::string text;
  for (const Dim& dim : dims) {
    if (!text.empty()) text += ", ";
    const std::string_view maker = dim.fromBuffer ? "lengthUpTo" : "upTo";
    if (!dim.varies) {
      text += fmt::format("{}", dim.max);
    } else if (dim.multipleOf == 1) {
      text += fmt::format("{}({})", maker, dim.max);
    } else {
      text += fmt::format("{}({}, {})", maker, dim.max, dim.multipleOf);
    }
  }
  return "[" + text + "]";
}

void checkFloat(Slot slot, DType dtype, std::string_view otherwise) {
  if (isFloat(dtype)) return;
  failInvalid("{}.dtype is {}; expected f32, f16 or bf16{}", nameOf(slot), nameOf(dtype),
              otherwise);
}

void checkLayout(Slot slot, const Tensor& input) {
  checkDims(slot, "shape", input.shape, kMaxExtent);
  checkDims(slot, "strides", input.strides, kMaxStride);
  checkAlignment(slot, input.alignment, input.dtype);
}

void checkLayout(const Output& output, DType dtype) {
  checkDims(Slot::out, "strides", output.strides, kMaxStride);
  checkAlignment(Slot::out, output.alignment, dtype);
}

}  // namespace wgemm

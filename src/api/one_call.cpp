#include "api/one_call.h"

#include <algorithm>
#include <bit>

#include "api/operations.h"
#include "format/format.h"
#include "gemm/lowering/lower.h"
#include "support/names.h"

namespace wgemm {
namespace {

Tensor describe(const HostTensor& operand) {
  return {.dtype = operand.dtype, .shape = {operand.shape.begin(), operand.shape.end()}};
}

std::optional<Tensor> describeIfPresent(const HostTensor& operand) {
  return operand.present ? std::optional(describe(operand)) : std::nullopt;
}

/// The bound rises in large steps, so that few calls ever cross one.
void letVary(Dim& dim, std::int64_t leastBound, std::int64_t multipleOf = 1) {
  if (dim.varies || dim.max < 0 || dim.max > kMaxExtent) return;
  std::int64_t bound = leastBound;
  while (bound < dim.max) bound *= 16;
  dim = upTo(std::min(bound, kMaxExtent), multipleOf);
}

constexpr std::int64_t kRowBound = 4096;
constexpr std::int64_t kBatchBound = 64;

/// An axis of one element stays as it is, as only a plain 1 broadcasts.
void letBatchVary(std::vector<Dim>& shape, std::size_t innerRank) {
  for (std::size_t axis = 0; axis + innerRank < shape.size(); ++axis) {
    if (shape[axis] != Dim(1)) letVary(shape[axis], kBatchBound);
  }
}

/// Calls `visit(shape)` for those of the epilogue's operands that broadcast to the output.
void forEachElementTerm(Epilogue& epilogue, const auto& visit) {
  for (std::optional<Tensor>* term : {&epilogue.addend, &epilogue.multiplier, &epilogue.residual}) {
    if (*term) visit((*term)->shape);
  }
}

void letRowsVary(Matmul& matmul) {
  Epilogue& epilogue = matmul.epilogue;
  // Against a vector, the terms for each column run along m, which pins M.
  if (matmul.b.shape.size() == 1 && (epilogue.bias || epilogue.channelScale || epilogue.slopes))
    return;
  std::vector<Dim>& a = matmul.a.shape;
  const bool fixedWeights = matmul.quantization || matmul.blockFormat || matmul.constantB;
  // Packed weights and blocks have a fixed batch, which a's must then equal.
  if ((matmul.constantB || matmul.blockFormat) && matmul.b.shape.size() > 2) return;
  auto& [aZeroPoint, bZeroPoint, aScale, bScale] = matmul.integer;
  for (std::optional<Tensor>* tensor : {&aZeroPoint, &bZeroPoint, &aScale, &bScale}) {
    if (*tensor) letBatchVary((*tensor)->shape, 2);
  }
  for (std::optional<Tensor>* tensor : {&aZeroPoint, &aScale}) {
    if (!*tensor || (*tensor)->shape.empty()) continue;
    std::vector<Dim>& shape = (*tensor)->shape;
    Dim& rows = shape.end()[shape.size() == 1 ? -1 : -2];
    if (rows != Dim(1)) letVary(rows, kRowBound);
  }
  if (a.size() >= 2) letVary(a[a.size() - (matmul.transA ? 1 : 2)], kRowBound);
  letBatchVary(a, 2);
  if (!fixedWeights) letBatchVary(matmul.b.shape, 2);

  // The terms follow the output, whose last axis is N unless b is a vector.
  const std::size_t columnRank = matmul.b.shape.size() >= 2 ? 1 : 0;
  const std::size_t rowRank = a.size() >= 2 ? 1 : 0;
  forEachElementTerm(epilogue, [&](std::vector<Dim>& shape) {
    letBatchVary(shape, columnRank + rowRank);
    if (rowRank == 0 || shape.size() <= columnRank) return;
    Dim& rows = shape[shape.size() - columnRank - 1];
    if (rows != Dim(1)) letVary(rows, kRowBound);
  });
}

/// Long rows that start on 16 bytes load faster, which is worth a second set of shaders.
void letRowLengthVary(Dim& dim) {
  letVary(dim, kRowBound, dim.max >= 64 && dim.max % 8 == 0 ? 8 : 1);
}

/// Whether it has one dimension, and can be planned at a bound well above its length.
bool canLengthVary(const Convolution& conv) {
  if (!conv.isLine) return false;
  const bool isPlanar = conv.layout == Layout::nchw;
  // At that bound the signal may need cuts between its channels, which such a filter rules out.
  if (isPlanar && !conv.isTransposed && !conv.constantB &&
      filterLayoutOf(conv) != FilterLayout::oihw)
    return false;
  return conv.a.shape[isPlanar ? 2 : 1].max * conv.stride[1] <= kMaxExtent / 32;
}

/// A convolution's batch varies. So does the length of one in one dimension, as audio's does.
void letRowsVary(auto& conv) {
  const bool lengthVaries = canLengthVary(conv);
  const std::size_t rank = conv.a.shape.size();
  const std::size_t lengthFromEnd = conv.layout == Layout::nchw ? 1 : 2;
  letVary(conv.a.shape[0], kBatchBound);
  if (lengthVaries) letVary(conv.a.shape[rank - lengthFromEnd], kRowBound);
  forEachElementTerm(conv.epilogue, [&](std::vector<Dim>& shape) {
    letBatchVary(shape, rank - 1);
    if (!lengthVaries || shape.size() < lengthFromEnd) return;
    Dim& length = shape[shape.size() - lengthFromEnd];
    if (length != Dim(1)) length = upTo(kMaxExtent);
  });
}

void letRowsVary(Attention& attention) {
  for (Tensor* tensor : {&attention.q, &attention.k, &attention.v}) {
    letBatchVary(tensor->shape, 3);
    letVary(tensor->shape[2], kRowBound);
  }
  if (attention.kvLengths) letBatchVary(attention.kvLengths->shape, 0);
  if (!attention.mask) return;
  std::vector<Dim>& mask = attention.mask->shape;
  letBatchVary(mask, 3);
  for (Dim& dim : std::span(mask).last(std::min<std::size_t>(mask.size(), 2))) {
    if (dim != Dim(1)) letVary(dim, kRowBound);
  }
}

void describeProduct(auto& op, const Operands<HostTensor>& operands) {
  if (!operands.a.present || !operands.b.present) {
    failInvalid("{} is missing; expected both a and b", operands.a.present ? "b" : "a");
  }
  op.a = describe(operands.a);
  op.b = describe(operands.b);
  op.epilogue.bias = describeIfPresent(operands.bias);
  op.epilogue.addend = describeIfPresent(operands.addend);
  op.epilogue.channelScale = describeIfPresent(operands.channelScale);
  op.epilogue.slopes = describeIfPresent(operands.slopes);
  op.epilogue.multiplier = describeIfPresent(operands.multiplier);
  op.epilogue.residual = describeIfPresent(operands.residual);
}

void describeInputs(Matmul& matmul, const Operands<HostTensor>& operands) {
  describeProduct(matmul, operands);
  matmul.integer = {describeIfPresent(operands.aZeroPoint), describeIfPresent(operands.bZeroPoint),
                    describeIfPresent(operands.aScale), describeIfPresent(operands.bScale)};
  if (!operands.scales.present && !operands.zeroPoints.present && !matmul.quantization) return;
  if (!operands.scales.present)
    failInvalid("scales is missing; expected it with quantized weights");
  Quantization quantization = matmul.quantization.value_or(Quantization{});
  quantization.scales = describe(operands.scales);
  quantization.zeroPoints = describeIfPresent(operands.zeroPoints);
  matmul.quantization = std::move(quantization);
}

void describeInputs(auto& conv, const Operands<HostTensor>& operands) {
  describeProduct(conv, operands);
  if (operands.scales.present || operands.zeroPoints.present)
    failInvalid("scales are given to a convolution; expected them for matmul only");
}

void describeInputs(Attention& attention, const Operands<HostTensor>& operands) {
  for (const Slot slot : {Slot::q, Slot::k, Slot::v}) {
    if (!operands[slot].present) failInvalid("{} is missing; expected q, k and v", nameOf(slot));
  }
  attention.q = describe(operands.q);
  attention.k = describe(operands.k);
  attention.v = describe(operands.v);
  attention.mask = describeIfPresent(operands.mask);
  attention.sinks = describeIfPresent(operands.sinks);
  attention.kvLengths = describeIfPresent(operands.kvLengths);
}

}  // namespace

AnyProblem describeOperands(const AnyProblem& settings, const Operands<HostTensor>& operands) {
  AnyProblem problem = settings;
  std::visit(
      [&](auto& op) {
        describeInputs(op, operands);
        op.out = {.dtype = op.out.dtype};
      },
      problem);
  const Operands<const Tensor*> taken = declarationOf(problem).inputs;
  for (const Slot slot : kTensorSlots) {
    if (slot != Slot::out && operands[slot].present && taken[slot] == nullptr)
      failInvalid("{} is given; expected none, as it belongs to another operation", nameOf(slot));
  }
  return problem;
}

std::vector<std::string> droppedSettings(const AnyProblem& settings,
                                         const Operands<HostTensor>& operands) {
  std::vector<std::string> warnings;
  const auto [declared, output] = declarationOf(settings);
  for (const Slot slot : kTensorSlots) {
    const Tensor* tensor = declared[slot];
    if (tensor != nullptr && !operands[slot].present) {
      warnings.push_back(
          fmt::format("the settings' {} has no effect, as the operands have none", nameOf(slot)));
    } else if (slot == Slot::out ? !output->strides.empty()
                                 : tensor != nullptr && !tensor->strides.empty()) {
      warnings.push_back(
          fmt::format("{}.strides has no effect, as host data is dense", nameOf(slot)));
    }
  }
  return warnings;
}

AnyProblem withPartsThatFit(AnyProblem problem, std::int64_t maxBufferSize) {
  auto* matmul = std::get_if<Matmul>(&problem);
  if (matmul == nullptr || matmul->rowsPerBuffer != 0 || !obstacleToParts(*matmul).empty())
    return problem;
  const StoredTensor b = operationOf(problem)->lower().stored.b;
  const std::int64_t room = roundDown(maxBufferSize, 4);
  if (b.bytes() <= room) return problem;
  const std::int64_t rows = room / saturatingProduct(b.strides[0].value, bytesOf(b.dtype));
  // A power of two keeps each part's outputs aligned, and divides evenly at the binding limit.
  matmul->rowsPerBuffer =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(rows)));
  return problem;
}

AnyProblem withVaryingRows(AnyProblem problem) {
  // First, so that a message shows the shapes as the caller gave them.
  std::ignore = operationOf(problem)->lower();
  std::visit([](auto& op) { letRowsVary(op); }, problem);
  return problem;
}

std::optional<AnyProblem> withVaryingShape(AnyProblem problem) {
  auto* matmul = std::get_if<Matmul>(&problem);
  if (matmul == nullptr || !isFloat(matmul->b.dtype) || matmul->constantB ||
      matmul->gated != Gating::none || matmul->rowsPerBuffer != 0)
    return std::nullopt;
  std::vector<Dim>& a = matmul->a.shape;
  std::vector<Dim>& b = matmul->b.shape;
  letRowLengthVary(a[a.size() - (matmul->transA && a.size() > 1 ? 2 : 1)]);
  letRowLengthVary(b.back());
  if (b.size() == 1) return problem;
  letRowLengthVary(b[b.size() - 2]);

  Epilogue& epilogue = matmul->epilogue;
  if (epilogue.bias) {
    // A bias does not broadcast, so its axis follows N even where that is 1.
    std::vector<Dim>& bias = epilogue.bias->shape;
    letRowLengthVary(
        *std::ranges::max_element(bias, {}, [](const Dim& dim) { return dim != Dim(1); }));
  }
  for (std::optional<Tensor>* term : {&epilogue.channelScale, &epilogue.slopes}) {
    if (!*term) continue;
    for (Dim& dim : (*term)->shape) {
      if (dim != Dim(1)) letRowLengthVary(dim);
    }
  }
  forEachElementTerm(epilogue, [](std::vector<Dim>& shape) {
    if (!shape.empty() && shape.back() != Dim(1)) letRowLengthVary(shape.back());
  });
  return problem;
}

}  // namespace wgemm

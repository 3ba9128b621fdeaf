#include "gemm/one_call.h"

#include <algorithm>

#include "gemm/fields.h"
#include "gemm/gemm.h"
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

void letRowsVary(Matmul& matmul) {
  std::vector<Dim>& a = matmul.a.shape;
  const bool fixedWeights = matmul.quantization || matmul.constantB;
  // Packed weights have a fixed batch, which a's must then equal.
  if (matmul.constantB && matmul.b.shape.size() > 2) return;
  if (a.size() >= 2) letVary(a[a.size() - (matmul.transA ? 1 : 2)], kRowBound);
  letBatchVary(a, 2);
  if (!fixedWeights) letBatchVary(matmul.b.shape, 2);
  if (!matmul.epilogue.addend) return;

  // The addend follows the output, whose last axis is N unless b is a vector.
  std::vector<Dim>& addend = matmul.epilogue.addend->shape;
  const std::size_t columnRank = matmul.b.shape.size() >= 2 ? 1 : 0;
  const std::size_t rowRank = a.size() >= 2 ? 1 : 0;
  letBatchVary(addend, columnRank + rowRank);
  if (rowRank == 1 && addend.size() > columnRank) {
    Dim& rows = addend[addend.size() - columnRank - 1];
    if (rows != Dim(1)) letVary(rows, kRowBound);
  }
}

/// Long rows that start on 16 bytes load faster, which is worth a second set of shaders.
void letRowLengthVary(Dim& dim) {
  letVary(dim, kRowBound, dim.max >= 64 && dim.max % 8 == 0 ? 8 : 1);
}

void letRowsVary(Conv2d& conv) {
  if (conv.a.shape.size() != 4) return;
  letVary(conv.a.shape[0], kBatchBound);
  if (conv.epilogue.addend) letBatchVary(conv.epilogue.addend->shape, 3);
}

}  // namespace

Problem describeOperands(const Problem& settings, const Operands<HostTensor>& operands) {
  if (!operands.a.present || !operands.b.present) {
    failInvalid("{} is missing; expected both a and b", operands.a.present ? "b" : "a");
  }
  Problem problem = settings;
  std::visit(
      [&](auto& op) {
        op.a = describe(operands.a);
        op.b = describe(operands.b);
        op.epilogue.bias = describeIfPresent(operands.bias);
        op.epilogue.addend = describeIfPresent(operands.addend);
        op.out = {.dtype = op.out.dtype};
      },
      problem);

  auto* matmul = std::get_if<Matmul>(&problem);
  const bool quantized = operands.scales.present || operands.zeroPoints.present ||
                         (matmul != nullptr && matmul->quantization);
  if (!quantized) return problem;
  if (matmul == nullptr)
    failInvalid("scales are given to a convolution; expected them for matmul only");
  if (!operands.scales.present)
    failInvalid("scales is missing; expected it with quantized weights");
  Quantization quantization = matmul->quantization.value_or(Quantization{});
  quantization.scales = describe(operands.scales);
  quantization.zeroPoints = describeIfPresent(operands.zeroPoints);
  matmul->quantization = std::move(quantization);
  return problem;
}

std::vector<std::string> droppedSettings(const Problem& settings,
                                         const Operands<HostTensor>& operands) {
  std::vector<std::string> warnings;
  const Operands<const Tensor*> declared = inputsOf(settings);
  for (const Slot slot : kTensorSlots) {
    const Tensor* tensor = declared[slot];
    if (tensor != nullptr && !operands[slot].present) {
      warnings.push_back(
          fmt::format("the settings' {} has no effect, as the operands have none", nameOf(slot)));
    } else if (slot == Slot::out ? !outputOf(settings).strides.empty()
                                 : tensor != nullptr && !tensor->strides.empty()) {
      warnings.push_back(
          fmt::format("{}.strides has no effect, as host data is dense", nameOf(slot)));
    }
  }
  return warnings;
}

Problem withVaryingRows(Problem problem) {
  // First, so that a message shows the shapes as the caller gave them.
  std::ignore = Gemm(problem).lower();

  // A bias along m, against a vector, pins M.
  const auto* matmul = std::get_if<Matmul>(&problem);
  if (matmul != nullptr && matmul->b.shape.size() == 1 && matmul->epilogue.bias) return problem;
  std::visit([](auto& op) { letRowsVary(op); }, problem);
  return problem;
}

std::optional<Problem> withVaryingShape(Problem problem) {
  auto* matmul = std::get_if<Matmul>(&problem);
  if (matmul == nullptr || matmul->quantization || matmul->constantB) return std::nullopt;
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
  if (epilogue.addend && !epilogue.addend->shape.empty() && epilogue.addend->shape.back() != Dim(1))
    letRowLengthVary(epilogue.addend->shape.back());
  return problem;
}

}  // namespace wgemm

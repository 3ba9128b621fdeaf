#include "host/codes.h"
#include "host/reference.h"
#include "support/fail.h"

namespace wgemm::host {
namespace {

/// An operand with K split off: the remaining axes say where each run of K values starts.
struct Vectors {
  Vectors(std::string_view name, const HostTensor& tensor, bool kIsLast) : starts(name, tensor) {
    starts.expectFloats();
    const std::int64_t rank = std::ssize(starts.shape);
    if (rank == 0) failInvalid("{}.shape is []; expected at least one axis", name);
    const std::int64_t axis = rank == 1 || kIsLast ? rank - 1 : rank - 2;
    k = starts.shape.begin()[axis];
    step = starts.strides.begin()[axis];
    starts.shape.erase(starts.shape.begin() + axis);
    starts.strides.erase(starts.strides.begin() + axis);
  }

  /// Adds an axis of size 1 with `after` axes behind it.
  void insertAxis(std::ptrdiff_t after) {
    starts.shape.insert(starts.shape.end() - after, 1);
    starts.strides.insert(starts.strides.end() - after, 0);
  }

  [[nodiscard]] std::int64_t startOf(const Shape& index) const {
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      offset += index[axis] * starts.strides[axis];
    }
    return offset;
  }

  View starts;
  std::int64_t k = 0, step = 0;
};

class FloatProduct final : public Product {
 public:
  FloatProduct(const Matmul& problem, const Operands<HostTensor>& operands)
      : Product({operands.a.dtype, problem.precision.f16Inputs},
                {operands.b.dtype, problem.precision.f16Inputs}),
        a_("a", operands.a, !problem.transA),
        b_("b", operands.b, problem.transB) {
    // [..., M] and [..., N] become [..., M, 1] and [..., 1, N]. A 1-D operand adds no axis.
    const bool hasRows = operands.a.shape.size() > 1;
    const bool hasColumns = operands.b.shape.size() > 1;
    if (hasRows && hasColumns) {
      a_.insertAxis(0);
      b_.insertAxis(1);
    }
    if (a_.k != b_.k || !broadcast(a_.starts.shape, b_.starts.shape)) {
      failInvalid(
          "a.shape is {} and b.shape is {}; expected the same K, and batches that broadcast",
          operands.a.shape, operands.b.shape);
    }
    a_.starts.broadcastTo(shape);
    b_.starts.broadcastTo(shape);
    terms = a_.k;
    if (hasColumns) channelAxis = shape.size() - 1;
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    const std::int64_t row = a_.startOf(index);
    const std::int64_t column = b_.startOf(index);
    Sum sum;
    for (std::int64_t k = 0; k < terms; ++k) {
      factors.add(sum, a_.starts.at(row + k * a_.step), b_.starts.at(column + k * b_.step));
    }
    return sum;
  }

 private:
  /// Sets `shape`, if the two have one in common.
  bool broadcast(const Shape& first, const Shape& second) {
    const bool firstIsLonger = first.size() > second.size();
    shape = firstIsLonger ? first : second;
    const Shape& shorter = firstIsLonger ? second : first;
    auto size = shape.end() - std::ssize(shorter);
    for (const std::int64_t other : shorter) {
      if (*size == 1) *size = other;
      if (other != 1 && other != *size) return false;
      ++size;
    }
    return true;
  }

  Vectors a_, b_;
};

/// Weights are decoded to f32. Beside f16 activations, those with f16 scales may then be rounded.
Factor decodedWeights(const Precision& precision, const Operands<HostTensor>& operands) {
  const bool allF16 = operands.a.dtype == DType::f16 && operands.scales.dtype == DType::f16;
  return {DType::f32, allF16 || precision.f16Inputs};
}

class QuantizedProduct final : public Product {
 public:
  QuantizedProduct(const Matmul& problem, const Operands<HostTensor>& operands)
      : Product({operands.a.dtype, problem.precision.f16Inputs},
                decodedWeights(problem.precision, operands)),
        a_("a", operands.a, !problem.transA),
        b_(problem.quantization.value_or(Quantization{}), operands, a_.k) {
    a_.insertAxis(0);
    shape = a_.starts.shape;
    shape.back() = b_.columns();
    terms = a_.k;
    channelAxis = shape.size() - 1;
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    b_.decodeColumn(index.back(), column_);
    const std::int64_t row = a_.startOf(index);
    std::int64_t k = 0;
    Sum sum;
    for (const double weight : column_) factors.add(sum, a_.starts.at(row + k++ * a_.step), weight);
    return sum;
  }

 private:
  Vectors a_;
  Codes b_;
  mutable std::vector<double> column_;  // Kept only to save an allocation for each output.
};

}  // namespace

std::unique_ptr<Product> productOf(const Matmul& problem, const Operands<HostTensor>& operands) {
  if (problem.quantization || operands.scales.present) {
    return std::make_unique<QuantizedProduct>(problem, operands);
  }
  return std::make_unique<FloatProduct>(problem, operands);
}

}  // namespace wgemm::host

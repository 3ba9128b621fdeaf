#include <algorithm>

#include "host/bound.h"
#include "host/codes.h"
#include "host/matrices.h"

namespace wgemm::host {
namespace {

class FloatProduct final : public MatrixProduct {
 public:
  FloatProduct(const Matmul& problem, const Operands<HostTensor>& operands)
      : MatrixProduct(problem, operands, {operands.b.dtype, problem.precision.f16Inputs}) {
    a().starts.expectFloats();
    b().starts.expectFloats();
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    const auto row = a().at(index);
    const auto column = b().at(index);
    Sum sum;
    for (std::int64_t k = 0; k < terms; ++k) factors.add(sum, input(row(k)), column(k));
    return sum;
  }
};

/// Weights are decoded to f32. Beside f16 activations, those with f16 scales may then be rounded.
Factor decodedWeights(const Precision& precision, DType activations, DType scales) {
  return {DType::f32, (activations == DType::f16 && scales == DType::f16) || precision.f16Inputs};
}

/// Adds up a row of a times quantized weights. `weightAt` gives each as a `Weight`.
Sum sumOfWeights(const Product& product, bool int8Inputs, bool hasBlocks, const auto& row,
                 const auto& weightAt) {
  // With `int8Inputs`, a block's values round to 127ths of its largest, and tiny blocks to zero.
  constexpr std::int64_t kBlock = 32;
  constexpr double kHalfStep = 1.0 / 254 + 8 * kF32.epsilon;
  constexpr double kLeastLargest = 0x1p-119;
  Sum sum;
  for (std::int64_t first = 0; first < product.terms; first += kBlock) {
    const std::int64_t end = std::min(first + kBlock, product.terms);
    double largest = 0;
    for (std::int64_t k = first; int8Inputs && k < end; ++k) {
      const Bounded x = product.input(row(k));
      largest = std::max(largest, std::abs(x.value) + x.bound);
    }
    const double error = largest < kLeastLargest ? largest : largest * kHalfStep;
    for (std::int64_t k = first; k < end; ++k) {
      const Weight weight = weightAt(k);
      const Bounded x = product.input(row(k));
      product.factors.add(sum, x, weight.value());
      if (!int8Inputs && !hasBlocks) continue;
      const double moved = error * std::abs(weight.value());
      sum.moved += moved;
      // The codes and the minimums are summed apart.
      sum.magnitude += moved + 2 * (std::abs(x.value) + x.bound + error) * std::abs(weight.minimum);
    }
  }
  return sum;
}

class QuantizedProduct final : public Product {
 public:
  QuantizedProduct(const Matmul& problem, const Operands<HostTensor>& operands)
      : Product({operands.a.dtype, problem.precision.f16Inputs},
                decodedWeights(problem.precision, operands.a.dtype, operands.scales.dtype)),
        a_("a", operands.a, !problem.transA),
        b_(problem.quantization.value_or(Quantization{}), operands, a_.k),
        int8Inputs_(problem.precision.int8Inputs) {
    a_.starts.expectFloats();
    a_.insertAxis(0);
    shape = a_.starts.shape;
    shape.back() = b_.columns();
    terms = a_.k;
    channelAxis = shape.size() - 1;
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    b_.decodeColumn(index.back(), column_);
    return sumOfWeights(*this, int8Inputs_, false, a_.at(index),
                        [&](std::int64_t k) { return column_.begin()[k]; });
  }

 private:
  Vectors a_;
  Codes b_;
  bool int8Inputs_;
  mutable std::vector<Weight> column_;  // Kept only to save an allocation for each output.
};

class BlockProduct final : public MatrixProduct {
 public:
  BlockProduct(const Matmul& problem, const Operands<HostTensor>& operands, const Format& format)
      : MatrixProduct(problem, operands,
                      decodedWeights(problem.precision, operands.a.dtype, DType::f16), &format),
        format_(&format),
        int8Inputs_(problem.precision.int8Inputs) {
    a().starts.expectFloats();
    // MXFP4's two least steps are subnormal, and its largest code is 12.
    factors.b.minNormal = std::max(factors.b.minNormal, 0x1p-123);
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    const std::int64_t start = b().starts.offsetAt(index);
    return sumOfWeights(*this, int8Inputs_, true, a().at(index),
                        [&](std::int64_t k) { return b().starts.weight(*format_, start, k); });
  }

 private:
  const Format* format_;
  bool int8Inputs_;
};

}  // namespace

std::unique_ptr<Product> productOf(const Matmul& problem, const Operands<HostTensor>& operands) {
  if (problem.blockFormat)
    return std::make_unique<BlockProduct>(problem, operands, formatOf(*problem.blockFormat));
  if (problem.quantization || operands.scales.present)
    return std::make_unique<QuantizedProduct>(problem, operands);
  if (isByte(operands.a.dtype)) return integerProductOf(problem, operands);
  return std::make_unique<FloatProduct>(problem, operands);
}

}  // namespace wgemm::host

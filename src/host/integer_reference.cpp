// ONNX's MatMulInteger, and its sums times scales.
#include "host/matrices.h"
#include "support/names.h"

namespace wgemm::host {
namespace {

/// A zero point or a scale, with a value for each output.
class Parameter {
 public:
  /// Without it, every value is `otherwise`.
  Parameter(Slot slot, const std::optional<Tensor>& declared, const Operands<HostTensor>& operands,
            const Shape& shape, double otherwise)
      : otherwise_(otherwise) {
    if (!declared && !operands[slot].present) return;
    View& view = view_.emplace(nameOf(slot), operands[slot]);
    const bool isOfA = slot == Slot::aZeroPoint || slot == Slot::aScale;
    if (view.shape.size() == 1 && isOfA) {
      view.shape.push_back(1);
      view.strides.push_back(0);
    }
    // Against a 1-D operand, the output lacks the axis of the rows or of the columns.
    const auto drop = [&](std::ptrdiff_t fromEnd) {
      if (std::ssize(view.shape) < fromEnd || view.shape.end()[-fromEnd] != 1) return;
      view.shape.erase(view.shape.end() - fromEnd);
      view.strides.erase(view.strides.end() - fromEnd);
    };
    if (operands.a.shape.size() == 1) drop(2);
    if (operands.b.shape.size() == 1) drop(1);
    view.broadcastTo(shape);
  }

  [[nodiscard]] double at(const Shape& index) const {
    return view_ ? view_->at(view_->offsetAt(index)) : otherwise_;
  }

 private:
  std::optional<View> view_;
  double otherwise_;
};

class IntegerProduct final : public MatrixProduct {
 public:
  IntegerProduct(const Matmul& problem, const Operands<HostTensor>& operands)
      : MatrixProduct(problem, operands, {DType::f32, false}),
        aZero_(Slot::aZeroPoint, problem.integer.aZeroPoint, operands, shape, 0),
        bZero_(Slot::bZeroPoint, problem.integer.bZeroPoint, operands, shape, 0),
        aScale_(Slot::aScale, problem.integer.aScale, operands, shape, 1),
        bScale_(Slot::bScale, problem.integer.bScale, operands, shape, 1) {
    if (!isByte(operands.b.dtype))
      failInvalid("b.dtype is {}; expected i8 or u8, as a is", nameOf(operands.b.dtype));
    // The sum is exact. Only its conversion and the two scales round, as one term of floats would.
    factors.a = factors.b;
    terms = 1;
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    const auto row = a().at(index);
    const auto column = b().at(index);
    const double aZero = aZero_.at(index);
    const double bZero = bZero_.at(index);
    std::int64_t total = 0;
    for (std::int64_t k = 0; k < a().k; ++k)
      total += static_cast<std::int64_t>((row(k) - aZero) * (column(k) - bZero));
    // As in ONNX, it wraps round in 32 bits.
    const double wrapped = static_cast<std::int32_t>(total);
    const double aScale = aScale_.at(index);
    Sum sum;
    factors.add(sum, wrapped * aScale, bScale_.at(index));
    if (std::abs(aScale) < factors.a.minNormal) sum.flushable = sum.magnitude;
    return sum;
  }

 private:
  Parameter aZero_, bZero_, aScale_, bScale_;
};

}  // namespace

std::unique_ptr<Product> integerProductOf(const Matmul& problem,
                                          const Operands<HostTensor>& operands) {
  return std::make_unique<IntegerProduct>(problem, operands);
}

}  // namespace wgemm::host

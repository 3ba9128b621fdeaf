#include "problem/loop_nest.h"

namespace wgemm {

Size LoopNest::batch() const {
  Size total = 1;
  for (std::size_t axis = 0; axis < batchRank(); ++axis) total = total * extents[axis];
  return total;
}

void LoopNest::set(Operand operand, View view) {
  if (has(operand)) {
    (*this)[operand] = std::move(view);
    return;
  }
  views_.reserve(4);
  std::size_t place = views_.size();
  for (; place > 0 && operands_[place - 1].index > operand.index; --place) {
    operands_[place] = operands_[place - 1];
    ++places_[operands_[place].index];
  }
  operands_[place] = operand;
  places_[operand.index] = static_cast<std::uint8_t>(place + 1);
  views_.insert(views_.begin() + static_cast<std::ptrdiff_t>(place), std::move(view));
}

void LoopNest::erase(Operand operand) {
  if (!has(operand)) return;
  views_.erase(views_.begin() + static_cast<std::ptrdiff_t>(placeOf(operand)));
  for (std::size_t place = placeOf(operand); place < views_.size(); ++place) {
    operands_[place] = operands_[place + 1];
    --places_[operands_[place].index];
  }
  places_[operand.index] = 0;
}

std::int64_t LoopNest::distance(const View& view, std::size_t axis, std::int64_t step) const {
  const std::int64_t count = step / stepsPerStride(view, axis);
  const std::int64_t stride = view.strides[axis].value;
  if (!view.isBlocked || axis < mAxis() || stride == 0) return saturatingProduct(count, stride);
  const std::int64_t within = count % kPackedBlock;
  if (axis == kAxis()) return (count - within) * kPackedBlock + within;
  return (count - within) * stride + (within % 4 * 4 + within / 4) * kPackedBlock;
}

std::int64_t LoopNest::scaleBlock(Operand operand) const {
  const View& view = (*this)[operand];
  return view.scales != nullptr ? (*this)[*view.scales].kBlock : view.format->layout->group;
}

bool LoopNest::fitsF16(Operand operand) const {
  const View& view = (*this)[operand];
  const auto fits = [&](const Operand* part) {
    return part == nullptr || (*this)[*part].format->fitsF16;
  };
  return precision.f16Inputs || (fits(&operand) && fits(view.scales) && fits(view.zeroPoints));
}

bool LoopNest::isOutputBindingShared() const {
  return std::ranges::any_of(operands(), [&](Operand input) { return sharesOutputBinding(input); });
}

void swapAxes(LoopNest& nest, std::size_t first, std::size_t second) {
  std::swap(nest.extents[first], nest.extents[second]);
  nest.forEachIndex([&](Index& index) { std::swap(index.strides[first], index.strides[second]); });
}

void clearUnitStrides(LoopNest& nest) {
  for (std::size_t axis = 0; axis < nest.extents.size(); ++axis) {
    if (!nest.extents[axis].is(1)) continue;
    nest.forEachIndex([&](Index& index) { index.strides[axis] = 0; });
  }
}

ProblemShape shapeOf(const LoopNest& nest) {
  return {nest.batch().value, nest.m().value, nest.n().value, nest.k().value};
}

ProblemShape clampedTo(const ProblemShape& shape, const ProblemShape& most) {
  return {std::min(shape.batch, most.batch), std::min(shape.m, most.m), std::min(shape.n, most.n),
          std::min(shape.k, most.k)};
}

}  // namespace wgemm

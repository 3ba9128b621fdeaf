#include "host/view.h"

#include <functional>
#include <numeric>

#include "support/names.h"

namespace wgemm {

std::vector<float> HostArray::floats() const {
  std::vector<float> values(data.size() / static_cast<std::size_t>(bytesOf(dtype)));
  std::int64_t offset = 0;
  const Format& format = formatOf(dtype);
  for (float& value : values) value = static_cast<float>(format.decode(data.data(), offset++));
  return values;
}

namespace host {
namespace {

// Doubles cannot overflow here, and are exact up to this.
constexpr double kMaxElements = 0x1p53;

std::int64_t product(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Shape denseStrides(std::string_view name, const Shape& shape) {
  Shape strides(shape.size());
  double elements = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<std::int64_t>(elements);
    elements *= static_cast<double>(std::max<std::int64_t>(shape[axis], 1));
    if (shape[axis] < 0 || shape[axis] > kMaxSize || elements > kMaxElements) {
      failInvalid("{}.shape is {}; expected sizes from 0 to 2^31, and at most 2^53 elements", name,
                  shape);
    }
  }
  return strides;
}

}  // namespace

View::View(std::string_view operand, const HostTensor& tensor)
    : name(operand),
      dtype(tensor.dtype),
      shape(tensor.shape),
      strides(denseStrides(operand, tensor.shape)),
      data_(tensor.data.data()) {
  if (!tensor.present) failInvalid("{} is missing", name);
  const std::string_view typeName = nameOf(dtype);
  format_ = &formatOf(dtype);
  if (!tensor.strides.empty()) strides = tensor.strides;

  bool valid = strides.size() == shape.size();
  double extent = 1;
  for (std::size_t axis = 0; valid && axis < shape.size(); ++axis) {
    const std::int64_t last = std::max<std::int64_t>(shape[axis] - 1, 0);
    extent += static_cast<double>(last) * static_cast<double>(strides[axis]);
    valid = strides[axis] >= 0 && extent <= kMaxElements;
  }
  if (!valid) {
    failInvalid("{}.strides is {}; expected one for each axis of {}, none negative or past 2^53",
                name, strides, shape);
  }

  const std::int64_t bytes = count() == 0 ? 0 : static_cast<std::int64_t>(extent) * bytesOf(dtype);
  if (std::ssize(tensor.data) < bytes) {
    failInvalid("{}.data has {} bytes; expected at least {} for {} {}", name,
                std::ssize(tensor.data), bytes, typeName, shape);
  }
}

std::int64_t View::count() const { return product(shape); }

std::int64_t View::offsetOf(std::int64_t position) const {
  std::int64_t offset = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    offset += position % shape[axis] * strides[axis];
  }
  return offset;
}

void View::broadcastTo(const Shape& target) {
  bool fits = shape.size() <= target.size();
  Shape stretched(target.size(), 0);
  for (std::size_t axis = 0; fits && axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const std::size_t targetAxis = axis + target.size() - shape.size();
    fits = shape[axis] == target[targetAxis];
    stretched[targetAxis] = strides[axis];
  }
  if (!fits) failInvalid("{}.shape is {}; expected one that broadcasts to {}", name, shape, target);
  shape = target;
  strides = stretched;
}

void View::expectFloats() const {
  if (!isFloat(dtype))
    failInvalid("{}.dtype is {}; expected f32, f16 or bf16", name, nameOf(dtype));
}

void View::expectRank(std::size_t rank) const {
  if (shape.size() != rank) failInvalid("{}.shape is {}; expected {} axes", name, shape, rank);
}

void View::expectCountOf(const Shape& expected) const {
  if (count() != product(expected)) failShape(expected);
}

void View::failShape(const Shape& expected) const {
  failInvalid("{}.shape is {}; expected {}", name, shape, expected);
}

}  // namespace host
}  // namespace wgemm

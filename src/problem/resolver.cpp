#include "problem/resolver.h"

#include <algorithm>
#include <numeric>

#include "problem/length.h"
#include "support/names.h"

namespace wgemm {
namespace {

/// A length that comes from a buffer leaves the layout as it is at its largest.
bool isGivenAtBind(const Dim& dim) { return dim.varies && !dim.fromBuffer; }

bool admits(const Dim& dim, std::int64_t value) {
  if (!isGivenAtBind(dim)) return value == dim.max;
  return value >= 0 && value <= dim.max && value % dim.multipleOf == 0;
}

Sizes denseStrides(const Sizes& shape) {
  Sizes strides(shape.size());
  Size stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride = stride * shape[axis];
  }
  return strides;
}

}  // namespace

std::int64_t StoredTensor::bytes() const {
  std::int64_t last = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis].value == 0) return 0;
    last = saturatingSum(last, saturatingProduct(shape[axis].value - 1, strides[axis].value));
  }
  return saturatingProduct(last + 1, bytesOf(dtype));
}

std::vector<ByteRange> StoredTensor::parts() const {
  std::vector<ByteRange> ranges;
  if (partRows == 0) return ranges;
  StoredTensor part = *this;
  for (std::int64_t row = 0; row < shape[0].value; row += partRows) {
    part.shape[0] = std::min(partRows, shape[0].value - row);
    const std::int64_t begin = saturatingProduct(row, strides[0].value * bytesOf(dtype));
    ranges.push_back({begin, begin + part.bytes()});
  }
  return ranges;
}

Resolver::Resolver(const Declaration& declaration, const Operands<Placement>& placements,
                   Missing missing, std::int64_t cap)
    : declared_(declaration.inputs),
      output_(declaration.output),
      outDType_(declaration.outDType()),
      placements_(&placements),
      missing_(missing),
      cap_(cap) {
  for (const Slot slot : kTensorSlots) {
    if (!has(slot)) continue;
    const Tensor& tensor = declared(slot);
    const Shape& shape = placements[slot].shape;
    if (!shape.empty() && !std::ranges::equal(tensor.shape, shape, admits)) {
      const bool hasLength = std::ranges::any_of(tensor.shape, &Dim::fromBuffer);
      failInvalid("{}.shape is {} at bind; expected {}{}", nameOf(slot), shape,
                  toString(tensor.shape), hasLength ? ", with the length at its bound" : "");
    }
    StoredTensor& operand = stored[slot];
    operand = {.present = true,
               .dtype = tensor.dtype,
               .shape = {},
               .strides = {},
               .alignment = tensor.alignment,
               .sharesOutputBuffer = tensor.sharesOutputBuffer};
    operand.shape.reserve(tensor.shape.size());
    for (const Dim& dim : tensor.shape) {
      operand.shape.emplace_back(dim.max);
      if (dim.fromBuffer) ++unassignedLengths_;
    }
  }
}

std::string Resolver::describe(Slot slot) const {
  const Shape& shape = (*placements_)[slot].shape;
  return fmt::format("{}.shape is {}", nameOf(slot),
                     shape.empty() ? toString(declared(slot).shape) : fmt::format("{}", shape));
}

Resolver::Axis Resolver::broadcastAxis(Slot slot, std::size_t fromEnd) const {
  if (!has(slot) || fromEnd > rank(slot)) return {};
  const std::size_t position = rank(slot) - fromEnd;
  if (declared(slot).shape[position] == Dim(1)) return {};
  return {slot, position};
}

std::optional<std::int64_t> Resolver::given(Axis axis) const {
  const Dim& dim = declared(axis.slot).shape[axis.position.value()];
  if (!isGivenAtBind(dim)) return dim.max;
  const Shape& shape = (*placements_)[axis.slot].shape;
  if (shape.empty()) return std::nullopt;
  return shape[*axis.position];
}

std::int64_t Resolver::largest(const Dim& dim) const {
  if (!dim.varies) return dim.max;
  return roundDown(std::min(dim.max, std::max(cap_, dim.multipleOf)), dim.multipleOf);
}

Size Resolver::unify(std::string_view what, std::initializer_list<Axis> axes) {
  std::optional<Axis> first;
  std::optional<Axis> source;
  Dim joint = upTo(kMaxExtent);
  for (const Axis& axis : axes) {
    if (!axis.position) continue;
    const Dim& dim = declared(axis.slot).shape[*axis.position];
    joint.varies = joint.varies && isGivenAtBind(dim);
    joint.max = std::min(joint.max, dim.max);
    joint.multipleOf = std::min(std::lcm(joint.multipleOf, dim.multipleOf), kMaxExtent);
    if (!first) first = axis;
    if (!source && given(axis)) source = axis;
  }
  if (!first) return 1;
  if (!source && missing_ == Missing::refuse) {
    failInvalid("{}.shape is missing at bind; expected the actual sizes for {}",
                nameOf(first->slot), toString(declared(first->slot).shape));
  }

  const std::int64_t value = source ? *given(*source) : largest(joint);
  Size size = value;
  if (joint.varies) {
    size = derived(value);
    size.factor = joint.multipleOf;
  }
  for (const Axis& axis : axes) {
    if (!axis.position) continue;
    const Dim& dim = declared(axis.slot).shape[*axis.position];
    if (given(axis).value_or(value) != value || !admits(dim, value)) {
      failInvalid("{} and {}; expected them to agree on {}", describe(source.value_or(*first).slot),
                  describe(axis.slot), what);
    }
    stored[axis.slot].shape[*axis.position] = size;
  }
  return size;
}

void Resolver::require(std::string_view what, Axis axis, const Size& size) {
  if (!axis.position) return;
  const Dim& dim = declared(axis.slot).shape[*axis.position];
  if (!isGivenAtBind(dim) && !size.fixed()) {
    failInvalid("{}; expected upTo() on axis {}, as {} varies", describe(axis.slot), *axis.position,
                what);
  }
  const bool omitted = !size.fixed() && !given(axis) && missing_ == Missing::takeLargest;
  if (given(axis).value_or(size.value) != size.value || !(omitted || admits(dim, size.value))) {
    failInvalid("{}; expected {} on axis {}, which is {}", describe(axis.slot), size.value,
                *axis.position, what);
  }
  stored[axis.slot].shape[*axis.position] = size;
}

Size Resolver::derived(std::int64_t value) {
  // A rank of kMaxRank leaves bits to spare.
  const std::uint64_t symbol = nextSymbol_;
  nextSymbol_ <<= 1U;
  return Size::varying(value, 1, symbol);
}

void Resolver::assignLoop(Axis axis, std::size_t loop) {
  if (unassignedLengths_ == 0 || !axis.position || !has(axis.slot)) return;
  const Dim& dim = declared(axis.slot).shape[*axis.position];
  if (!dim.fromBuffer) return;
  if (lengthLoop_.value_or(loop) != loop) {
    failInvalid("{}.shape is {}; expected lengthUpTo on only one size of the problem",
                nameOf(axis.slot), toString(declared(axis.slot).shape));
  }
  lengthLoop_ = loop;
  lengthMultiple_ = std::lcm(lengthMultiple_, dim.multipleOf);
  --unassignedLengths_;
}

void Resolver::finishLength(LoopNest& nest) {
  if (unassignedLengths_ > 0) {
    failInvalid(
        "a lengthUpTo is on a size that cannot come from a buffer; expected it on a matmul's M, N, "
        "K or a batch axis, or on a convolution's batch");
  }
  if (!lengthLoop_) return;
  stored.length = {.present = true, .shape = {1}, .strides = {1}, .alignment = 4};
  addLength(nest, *lengthLoop_, lengthMultiple_, view(Slot::length, {}));
}

void Resolver::resolveStrides(Slot slot, const std::vector<Dim>& declared) {
  StoredTensor& operand = stored[slot];
  const Shape& actual = (*placements_)[slot].strides;
  if (declared.empty()) {
    operand.strides = denseStrides(operand.shape);
    if (!actual.empty() && actual != valuesOf(operand.strides)) {
      failInvalid("{}.strides is {} at bind; expected the dense {}, as the problem declares none",
                  nameOf(slot), actual, valuesOf(operand.strides));
    }
    return;
  }

  if (declared.size() != operand.shape.size()) {
    failInvalid("{}.strides is {}; expected one for each axis of {}", nameOf(slot),
                toString(declared), valuesOf(operand.shape));
  }
  const bool needed = missing_ == Missing::refuse && std::ranges::any_of(declared, &Dim::varies);
  if (actual.empty() ? needed : !std::ranges::equal(declared, actual, admits)) {
    failInvalid("{}.strides is {} at bind; expected {}", nameOf(slot), actual, toString(declared));
  }
  for (std::size_t axis = 0; axis < declared.size(); ++axis) {
    const Dim& dim = declared[axis];
    const std::int64_t value = actual.empty() ? largest(dim) : actual[axis];
    operand.strides.push_back(dim.varies ? Size::varying(value, dim.multipleOf) : Size(value));
  }
}

void Resolver::finish(Sizes outShape) {
  const Shape& expected = placements_->out.shape;
  if (!expected.empty() && expected != valuesOf(outShape)) {
    failInvalid("out.shape is {} at bind; expected {}", expected, valuesOf(outShape));
  }
  stored.out = {.present = true,
                .dtype = outDType_,
                .shape = std::move(outShape),
                .strides = {},
                .alignment = output_->alignment};
  resolveStrides(Slot::out, output_->strides);
  for (const Slot slot : kTensorSlots) {
    if (has(slot)) resolveStrides(slot, declared(slot).strides);
  }
}

Size Resolver::stride(Axis axis) const {
  return axis.position ? stored[axis.slot].strides[*axis.position] : Size(0);
}

View Resolver::view(Slot slot, Sizes strides) const {
  const StoredTensor& operand = stored[slot];
  const std::int64_t elementBytes = bytesOf(operand.dtype);
  // An offset outside this range is refused later, once the operand's size is known.
  const std::int64_t offset = std::clamp<std::int64_t>((*placements_)[slot].offset, 0, kSaturated);
  View view;
  view.offset = Size::varying(offset / elementBytes, operand.alignment / elementBytes);
  view.strides = std::move(strides);
  view.buffer = slot;
  view.format = &formatOf(operand.dtype);
  view.sharesOutputBuffer = operand.sharesOutputBuffer;
  return view;
}

}  // namespace wgemm

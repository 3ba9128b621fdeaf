#include "problem/realign.h"

namespace wgemm {
namespace {

constexpr std::int64_t kCacheLineBytes = 128;

/// An operand's two axes: the one that its lines run along, and the one across them.
std::pair<std::size_t, std::size_t> axesOf(const Product& plain, Slot role) {
  const std::size_t outer = plain.outerAxis(role);
  const Sizes& strides = plain[role].strides;
  if (strides[outer].is(1) && !strides[plain.kAxis()].is(1)) return {outer, plain.kAxis()};
  return {plain.kAxis(), outer};
}

/// Long lines start on a line of the cache; short ones, where that would waste much, on one load.
Size padded(const Size& length, int bits) {
  const std::int64_t perVector = 128 / bits;
  if (!length.fixed()) return Size::varying(roundUp(length.value, perVector), perVector);
  return roundUp(length.value, length.value > 64 * perVector ? 8 * perVector : perVector);
}

}  // namespace

bool isMisaligned(const Product& plain, Slot role) {
  if (plain.isImage(role) || plain.isQuantized(role)) return false;
  const View& view = plain[role];
  const std::size_t line = axesOf(plain, role).first;
  if (view.strides[line].is(0)) return false;
  const std::int64_t perVector = 128 / view.bits();
  bool aligned = view.strides[line].is(1) && view.offset.multipleOf(perVector) &&
                 (plain.extents[line].multipleOf(perVector) || view.padding % perVector == 0);
  for (std::size_t axis = 0; axis < view.strides.size(); ++axis) {
    aligned = aligned && (axis == line || view.strides[axis].multipleOf(perVector));
  }
  return !aligned;
}

void realign(Product& plain) {
  std::int64_t usedBytes = 0;
  for (const Slot role : {Slot::a, Slot::b}) {
    if (!isMisaligned(plain, role)) continue;
    const View& source = plain[role];
    const std::int64_t elementBytes = source.bits() / 8;
    const auto [line, across] = axesOf(plain, role);
    View copy;
    copy.offset = Size::varying(usedBytes / elementBytes, 128 / source.bits());
    copy.strides.resize(source.strides.size());
    copy.buffer = Slot::scratch;
    copy.format = source.format;
    copy.padding = 128 / source.bits();

    copy.strides[line] = 1;
    Size stride = padded(plain.extents[line], source.bits());
    const auto addAxis = [&](std::size_t axis) {
      if (source.strides[axis].is(0)) return;
      copy.strides[axis] = stride;
      stride = stride * plain.extents[axis];
    };
    addAxis(across);
    for (std::size_t axis = plain.batchRank(); axis-- > 0;) addAxis(axis);
    usedBytes += roundUp(saturatingProduct(stride.value, elementBytes), kCacheLineBytes);
    plain.set(role, std::move(copy));
  }
}

Product realigningCopy(const Product& plain, const Product& realigned, Slot role) {
  View source = plain[role];
  View destination = realigned[role];
  source.sharesOutputBuffer = false;
  source.strides.clear();
  destination.strides.clear();

  Product copy;
  const auto addAxis = [&](std::size_t axis) {
    const Size& stride = plain[role].strides[axis];
    copy.extents.push_back(stride.is(0) ? 1 : plain.extents[axis]);
    source.strides.push_back(stride);
    destination.strides.push_back(realigned[role].strides[axis]);
  };
  for (std::size_t axis = 0; axis < plain.batchRank(); ++axis) addAxis(axis);
  const auto [line, across] = axesOf(plain, role);
  addAxis(across);
  addAxis(line);
  copy.extents.emplace_back(1);
  source.strides.emplace_back(0);
  destination.strides.emplace_back(0);
  copy.set(Slot::a, std::move(source));
  copy.set(Slot::out, std::move(destination));
  return copy;
}

}  // namespace wgemm

#include "gemm/product/realign.h"

#include "gemm/product/epilogue.h"
#include "gemm/product/mappings.h"

namespace wgemm {
namespace {

/// Returns the axis that an operand's rows run along, and the axis across them.
std::pair<std::size_t, std::size_t> axesOf(const LoopNest& plain, Operand operand) {
  const std::size_t outer = plain.outerAxis(operand);
  const Sizes& strides = plain[operand].strides;
  // Bytes are multiplied in fours along k, so their copies run that way whatever the source does.
  if (strides[outer].is(1) && !strides[plain.kAxis()].is(1) && !sumsIntegers(plain))
    return {outer, plain.kAxis()};
  return {plain.kAxis(), outer};
}

/// Long rows start on a cache line. That would waste much on short ones, which start on 16 bytes.
Size padded(const Size& length, int bits) {
  const std::int64_t perVector = 128 / bits;
  if (!length.fixed()) return Size::varying(roundUp(length.value, perVector), perVector);
  return roundUp(length.value, length.value > 64 * perVector ? 8 * perVector : perVector);
}

}  // namespace

bool isMisaligned(const LoopNest& plain, Operand operand) {
  if (plain.isImage(operand) || plain.isPhaseFilter(operand) || plain.isQuantized(operand))
    return false;
  const View& view = plain[operand];
  if (view.pairStride || view.partRows != 0) return false;
  const std::size_t line = axesOf(plain, operand).first;
  if (view.strides[line].is(0)) return false;
  const std::int64_t perVector = 128 / view.bits();
  bool aligned = view.strides[line].is(1) && view.offset.multipleOf(perVector) &&
                 (plain.extents[line].multipleOf(perVector) || view.padding % perVector == 0);
  for (std::size_t axis = 0; axis < view.strides.size(); ++axis) {
    aligned = aligned && (axis == line || view.strides[axis].multipleOf(perVector));
  }
  return !aligned;
}

bool hasMisalignedOperand(LoopNest lowered) {
  kPlain.apply(lowered);
  return isMisaligned(lowered, kA) || isMisaligned(lowered, kB);
}

void realign(LoopNest& plain) {
  for (const Operand operand : {kA, kB}) {
    if (!isMisaligned(plain, operand)) continue;
    const View& source = plain[operand];
    const auto [line, across] = axesOf(plain, operand);
    View copy = temporaryView(operand == kA ? "realigned a" : "realigned b", *source.format,
                              Sizes(source.strides.size()));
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
    plain.set(operand, std::move(copy));
  }
}

LoopNest realigningCopy(const LoopNest& plain, const LoopNest& realigned, Operand operand) {
  View source = plain[operand];
  View destination = realigned[operand];
  source.strides.clear();
  destination.strides.clear();

  LoopNest copy;
  dropEpilogue(copy);
  const auto addAxis = [&](std::size_t axis) {
    const Size& stride = plain[operand].strides[axis];
    copy.extents.push_back(stride.is(0) ? 1 : plain.extents[axis]);
    source.strides.push_back(stride);
    destination.strides.push_back(realigned[operand].strides[axis]);
  };
  for (std::size_t axis = 0; axis < plain.batchRank(); ++axis) addAxis(axis);
  const auto [line, across] = axesOf(plain, operand);
  addAxis(across);
  addAxis(line);
  copy.extents.emplace_back(1);
  source.strides.emplace_back(0);
  destination.strides.emplace_back(0);
  copy.set(kA, std::move(source));
  copy.set(kOut, std::move(destination));
  return copy;
}

}  // namespace wgemm

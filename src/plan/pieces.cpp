#include "plan/pieces.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "problem/footprint.h"

namespace wgemm {
namespace {

bool startsOnBinding(const View& view, const Limits& limits) {
  return view.offset.multipleOf(bindingAlignment(limits) * 8 / view.bits());
}

/// Halves the axis that `weight` ranks highest, and returns false if none can be cut.
template <class Weight>
bool halveOne(Shape& extents, const Shape& smallest, const Weight& weight) {
  std::size_t best = 0;
  std::int64_t bestWeight = 0;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] <= smallest[axis] || weight(axis) <= bestWeight) continue;
    best = axis;
    bestWeight = weight(axis);
  }
  if (bestWeight == 0) return false;
  extents[best] =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(extents[best])) / 2);
  return true;
}

bool fits(const LoopNest& nest, Operand operand, const Limits& limits, const Shape& extents) {
  const View& view = nest[operand];
  std::int64_t elements = leastReach(nest, operand);
  bool whole = true;
  bool eachStartsBinding = startsOnBinding(view, limits) && !nest.followsPixels(operand);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::int64_t along = reach(nest, operand, axis, extents[axis]);
    elements = saturatingSum(elements, along);
    const bool dependsOnAxis = !view.strides[axis].is(0) || nest.followsPixels(operand);
    if (extents[axis] >= nest.extents[axis].value || !dependsOnAxis) continue;
    whole = false;
    const Size step = view.strides[axis] * (extents[axis] / nest.stepsPerStride(view, axis));
    const bool cutsBlocks =
        view.isBlocked && (axis == nest.kAxis() || extents[axis] < 2 * kPackedBlock);
    eachStartsBinding = eachStartsBinding && !cutsBlocks &&
                        step.multipleOf(bindingAlignment(limits) * 8 / view.bits());
  }
  // The index of a 2-bit code would overflow before the largest binding ends.
  constexpr std::int64_t kMostElements = (std::int64_t{1} << 32) - 1024;
  if (elements > kMostElements) return false;
  const std::int64_t room = bindingRoom(limits);
  if (ceilDiv(elements * view.bits(), 8) + 4 <= room) return true;
  // An operand that fills the binding exactly need not be cut, and nor need such a piece of one.
  if (!whole) {
    const std::int64_t exact = roundUp(elements - view.padding + 1, view.padding);
    return eachStartsBinding && ceilDiv(exact * view.bits(), 32) * 4 <= bindingLimit(limits);
  }
  return footprint(nest, operand).size() <=
         (startsOnBinding(view, limits) ? bindingLimit(limits) : room);
}

void narrowTo(LoopNest& nest, const Shape& start, const Shape& extents) {
  const auto advance = [&](Index& index, const View* view) {
    for (std::size_t axis = 0; axis < start.size(); ++axis) {
      if (start[axis] == 0) continue;
      index.offset.value += view != nullptr ? nest.distance(*view, axis, start[axis])
                                            : start[axis] * index.strides[axis].value;
    }
  };
  for (const Operand operand : nest.operands()) advance(nest[operand], &nest[operand]);
  nest.forEachCoordinate([&](Index& index) { advance(index, nullptr); });
  for (std::size_t axis = 0; axis < start.size(); ++axis) {
    std::int64_t& extent = nest.extents[axis].value;
    extent = std::min(extents[axis], extent - start[axis]);
  }
}

/// Keeps only what is known of the offset after any multiple of `length` steps along the axis.
/// `view` is null for a coordinate.
void loosenAlong(const LoopNest& nest, Index& index, const View* view, std::size_t axis,
                 std::int64_t length) {
  if (index.strides[axis].is(0)) return;
  if (view != nullptr) length /= nest.stepsPerStride(*view, axis);
  const bool cutsRowsOfBlock =
      view != nullptr && view->isBlocked && axis != nest.kAxis() && length < kPackedBlock;
  const Size step = cutsRowsOfBlock ? kPackedBlock : index.strides[axis] * length;
  index.offset = Size::varying(index.offset.value, std::gcd(index.offset.factor, step.factor));
}

void narrowToPart(LoopNest& nest, Operand parted, std::size_t part, std::int64_t byteOffset) {
  View& view = nest[parted];
  const std::size_t axis = nest.outerAxis(parted);
  const std::int64_t rows = std::exchange(view.partRows, 0);
  Size offset = view.offset;
  offset.value = std::clamp<std::int64_t>(byteOffset, 0, kSaturated / 8) * 8 / view.bits();

  if (const Size all = nest.extents[axis]; rows < all.value) {
    Shape start(nest.extents.size());
    Shape extents = valuesOf(nest.extents);
    start[axis] = static_cast<std::int64_t>(part) * rows;
    extents[axis] = rows;
    narrowTo(nest, start, extents);
    for (const Operand operand : nest.operands())
      loosenAlong(nest, nest[operand], &nest[operand], axis, rows);
    nest.forEachCoordinate([&](Index& index) { loosenAlong(nest, index, nullptr, axis, rows); });
    const bool areEqual = all.fixed() && all.value % rows == 0;
    nest.extents[axis] =
        areEqual ? Size(rows) : Size::varying(nest.extents[axis].value, std::gcd(all.factor, rows));
  }
  view.offset = offset;
  view.part = part;
}

}  // namespace

LoopNest partOf(const LoopNest& whole, std::size_t part, std::int64_t byteOffset) {
  LoopNest nest = whole;
  for (const Operand operand : whole.operands()) {
    if (whole[operand].partRows != 0) narrowToPart(nest, operand, part, byteOffset);
  }
  return nest;
}

std::optional<Shape> pieceExtents(const LoopNest& nest, const Limits& limits, const Shape& smallest,
                                  const ScratchBound& bound, std::int64_t scratchBytes) {
  Shape extents = valuesOf(nest.extents);
  for (std::int64_t& extent : extents) extent = std::max<std::int64_t>(extent, 1);

  // An operand that only fits whole stops fitting when another causes a cut, so this repeats.
  for (bool cut = true; cut;) {
    cut = false;
    for (const Operand operand : nest.operands()) {
      if (fits(nest, operand, limits, extents)) continue;
      const auto weight = [&](std::size_t axis) {
        return reach(nest, operand, axis, extents[axis]);
      };
      if (!halveOne(extents, smallest, weight)) return std::nullopt;
      cut = true;
    }
    if (!cut && bound && bound(extents) > std::min(bindingRoom(limits), scratchBytes)) {
      const auto outermost = [&](std::size_t axis) {
        return static_cast<std::int64_t>(nest.kAxis() - axis);
      };
      if (!halveOne(extents, smallest, outermost)) return std::nullopt;
      cut = true;
    }
  }
  return extents;
}

std::optional<Shape> smallestPiece(const LoopNest& largest, const Limits& limits,
                                   const ScratchBound& bound) {
  Shape least(largest.extents.size(), 1);
  // A piece of k must begin where a block of codes does, or one of an image loader's runs.
  constexpr std::int64_t kLongestRun = 32;
  if (largest.im2col && largest.im2col->channelsLast) least.back() = kLongestRun;
  for (const Operand operand : largest.operands()) {
    for (const std::size_t axis : {largest.nAxis(), largest.kAxis()})
      least[axis] = std::max(least[axis], largest.stepsPerStride(largest[operand], axis));
  }
  std::optional<Shape> smallest = pieceExtents(largest, limits, least, bound);
  // Smaller images have more border, so as many pixels reach further and must be cut finer.
  constexpr std::int64_t kFewPixels = 16;
  const bool imagesVary = largest.im2col && !(largest.im2col->rows.input.fixed() &&
                                              largest.im2col->columns.input.fixed());
  for (std::size_t axis = 0; smallest && axis < smallest->size(); ++axis) {
    std::int64_t& extent = (*smallest)[axis];
    if (extent >= largest.extents[axis].value) {
      extent = kNeverCut;
    } else if (imagesVary && !largest.im2col->pixel.strides[axis].is(0)) {
      extent = std::min(extent, kFewPixels);
    }
  }
  return smallest;
}

Shape clampedExtents(const LoopNest& nest, const Shape& most) {
  Shape extents(most.size());
  std::ranges::transform(nest.extents, most, extents.begin(), [](const Size& size, auto bound) {
    return std::clamp<std::int64_t>(size.value, 1, bound);
  });
  return extents;
}

void allowCuts(LoopNest& nest, const Limits& limits, const Shape& smallest) {
  const auto loosen = [&](Index& index, const View* view) {
    bool moves = false;
    for (std::size_t axis = 0; axis < smallest.size(); ++axis) {
      if (smallest[axis] == kNeverCut || index.strides[axis].is(0)) continue;
      loosenAlong(nest, index, view, axis, smallest[axis]);
      moves = true;
    }
    return moves;
  };

  // The rows of an image that a piece reads depend on its coordinates.
  bool patchesMove = false;
  nest.forEachCoordinate(
      [&](Index& index) { patchesMove = loosen(index, nullptr) || patchesMove; });
  for (const Operand operand : nest.operands()) {
    View& view = nest[operand];
    const bool moves = loosen(view, &view) || (patchesMove && nest.followsPixels(operand));
    const bool inSharedBinding =
        operand == kOut ? nest.isOutputBindingShared() : nest.sharesOutputBinding(operand);
    view.startsBinding = !moves && !inSharedBinding && startsOnBinding(view, limits);
  }
  for (std::size_t axis = 0; axis < smallest.size(); ++axis) {
    Size& extent = nest.extents[axis];
    if (smallest[axis] != kNeverCut)
      extent = Size::varying(extent.value, std::gcd(extent.factor, smallest[axis]));
  }
}

std::vector<LoopNest> piecesAlongK(LoopNest nest, Shape start, const Shape& extents) {
  std::vector<LoopNest> pieces;
  for (; start.back() + extents.back() < nest.k().value; start.back() += extents.back()) {
    narrowTo(pieces.emplace_back(nest), start, extents);
  }
  narrowTo(pieces.emplace_back(std::move(nest)), start, extents);
  return pieces;
}

bool nextOutputs(const LoopNest& nest, const Shape& extents, Shape& start) {
  for (std::size_t axis = nest.kAxis(); axis-- > 0;) {
    start[axis] += extents[axis];
    if (start[axis] < nest.extents[axis].value) return true;
    start[axis] = 0;
  }
  return false;
}

}  // namespace wgemm

#include "plan/pieces.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "problem/footprint.h"

namespace wgemm {
namespace {

bool startsOnBinding(const View& view, const Limits& limits) {
  return view.offset.multipleOf(bindingAlignment(limits) * 8 / view.bits());
}

/// Cuts the one axis that `weight` ranks highest; false if none can be cut.
template <class Weight>
bool halveOne(Shape& extents, const Shape& floor, const Weight& weight) {
  std::size_t best = 0;
  std::int64_t bestWeight = 0;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] <= floor[axis] || weight(axis) <= bestWeight) continue;
    best = axis;
    bestWeight = weight(axis);
  }
  if (bestWeight == 0) return false;
  extents[best] =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(extents[best])) / 2);
  return true;
}

bool fits(const Product& product, Slot role, const Limits& limits, const Shape& extents) {
  const View& view = product[role];
  std::int64_t elements = leastReach(product, role);
  bool whole = true;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::int64_t along = reach(product, role, axis, extents[axis]);
    elements = saturatingSum(elements, along);
    const bool dependsOnAxis = !view.strides[axis].is(0) || product.isImage(role);
    whole = whole && (extents[axis] >= product.extents[axis].value || !dependsOnAxis);
  }
  const std::int64_t room = bindingLimit(limits) - bindingAlignment(limits);
  if (ceilDiv(elements * view.bits(), 8) + 4 <= room) return true;
  // An operand that fills the binding exactly need not be cut.
  if (!whole || elements > kSaturated / 64) return false;
  const ByteRange range = footprint(product, role);
  return range.end - range.begin <= (startsOnBinding(view, limits) ? bindingLimit(limits) : room);
}

}  // namespace

std::int64_t partialBytes(const Product& product, const Shape& extents, int slices) {
  std::int64_t bytes =
      saturatingProduct(ceilDiv(std::max<std::int64_t>(product.k().value, 1), extents.back()),
                        std::min<std::int64_t>(slices, extents.back()) * 4);
  for (std::size_t axis = 0; axis < product.kAxis(); ++axis) {
    bytes = saturatingProduct(bytes, roundUp(extents[axis], axis == product.nAxis() ? 4 : 1));
  }
  return bytes;
}

std::int64_t bindingLimit(const Limits& limits) {
  return roundDown(std::min({limits.maxStorageBufferBindingSize, limits.maxBufferSize,
                             (std::int64_t{1} << 31) - 1024}),
                   4);
}

std::int64_t bindingAlignment(const Limits& limits) {
  return std::max<std::int64_t>(limits.minStorageBufferOffsetAlignment, 16);
}

std::optional<Shape> pieceExtents(const Product& product, const Limits& limits, const Shape& floor,
                                  int slices, std::int64_t scratchBytes) {
  Shape extents = valuesOf(product.extents);
  for (std::int64_t& extent : extents) extent = std::max<std::int64_t>(extent, 1);

  // A cut for one operand may take away another's claim to be whole, so go round until none is
  // made.
  for (bool cut = true; cut;) {
    cut = false;
    for (const Slot role : kRoles) {
      if (!product.has(role) || fits(product, role, limits, extents)) continue;
      const auto weight = [&](std::size_t axis) {
        return reach(product, role, axis, extents[axis]);
      };
      if (!halveOne(extents, floor, weight)) return std::nullopt;
      cut = true;
    }
    const std::int64_t room = bindingLimit(limits) - bindingAlignment(limits);
    if (!cut && partialBytes(product, extents, slices) > std::min(room, scratchBytes)) {
      const auto outermost = [&](std::size_t axis) {
        return static_cast<std::int64_t>(product.kAxis() - axis);
      };
      if (!halveOne(extents, floor, outermost)) return std::nullopt;
      cut = true;
    }
  }
  return extents;
}

std::optional<Shape> smallestPiece(const Product& largest, const Limits& limits, int slices) {
  Shape least(largest.extents.size(), 1);
  // A piece of k begins with a block of codes, or with one of an image loader's runs.
  constexpr std::int64_t kLongestRun = 32;
  if (largest.window && largest.window->channelsLast) least.back() = kLongestRun;
  if (largest.has(Slot::scales)) least.back() = largest[Slot::scales].kBlock;
  std::optional<Shape> floor = pieceExtents(largest, limits, least, slices);
  // Smaller images have more border, so as many pixels reach further and must be cut finer.
  constexpr std::int64_t kFewPixels = 16;
  const bool imagesVary = largest.window && !(largest.window->rows.input.fixed() &&
                                              largest.window->columns.input.fixed());
  for (std::size_t axis = 0; floor && axis < floor->size(); ++axis) {
    std::int64_t& extent = (*floor)[axis];
    if (extent >= largest.extents[axis].value) {
      extent = kNeverCut;
    } else if (imagesVary && !largest.window->pixel.strides[axis].is(0)) {
      extent = std::min(extent, kFewPixels);
    }
  }
  return floor;
}

void allowCuts(Product& product, const Limits& limits, const Shape& floor) {
  const auto loosen = [&](Index& index, std::int64_t kBlock) {
    bool moves = false;
    for (std::size_t axis = 0; axis < floor.size(); ++axis) {
      if (floor[axis] == kNeverCut || index.strides[axis].is(0)) continue;
      const Size step =
          index.strides[axis] * (floor[axis] / (axis == product.kAxis() ? kBlock : 1));
      index.offset = Size::varying(index.offset.value, std::gcd(index.offset.factor, step.factor));
      moves = true;
    }
    return moves;
  };

  bool windowMoves = false;
  if (product.window) {
    const bool pixelsMove = loosen(product.window->pixel, 1);
    windowMoves = loosen(product.window->tap, 1) || pixelsMove;
  }
  const bool shared = std::ranges::any_of(
      kRoles, [&](Slot role) { return product.has(role) && product[role].sharesOutputBuffer; });
  for (const Slot role : kRoles) {
    if (!product.has(role)) continue;
    View& view = product[role];
    const bool moves = loosen(view, view.kBlock) || (windowMoves && product.isImage(role));
    const bool inSharedBinding = view.sharesOutputBuffer || (role == Slot::out && shared);
    view.startsBinding = !moves && !inSharedBinding && startsOnBinding(view, limits);
  }
  for (std::size_t axis = 0; axis < floor.size(); ++axis) {
    Size& extent = product.extents[axis];
    if (floor[axis] != kNeverCut)
      extent = Size::varying(extent.value, std::gcd(extent.factor, floor[axis]));
  }
}

Product pieceOf(Product product, const Shape& start, const Shape& extents) {
  const auto advance = [&](Index& index, std::int64_t kBlock) {
    for (std::size_t axis = 0; axis < start.size(); ++axis) {
      index.offset.value +=
          start[axis] / (axis == product.kAxis() ? kBlock : 1) * index.strides[axis].value;
    }
  };
  for (const Slot role : kRoles) {
    if (product.has(role)) advance(product[role], product[role].kBlock);
  }
  if (product.window) {
    advance(product.window->pixel, 1);
    advance(product.window->tap, 1);
  }
  for (std::size_t axis = 0; axis < start.size(); ++axis) {
    std::int64_t& extent = product.extents[axis].value;
    extent = std::min(extents[axis], extent - start[axis]);
  }
  return product;
}

bool nextPiece(const Product& product, const Shape& extents, std::size_t axes, Shape& start) {
  for (std::size_t axis = axes; axis-- > 0;) {
    start[axis] += extents[axis];
    if (start[axis] < product.extents[axis].value) return true;
    start[axis] = 0;
  }
  return false;
}

}  // namespace wgemm

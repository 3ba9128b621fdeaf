#include "problem/length.h"

namespace wgemm {
namespace {

/// Its name in shaders/common/length.wgsl.
constexpr std::string_view kLengthCoordinate = "position";

}  // namespace

void addLength(LoopNest& nest, std::size_t axis, std::int64_t multipleOf, View word) {
  word.strides.assign(nest.extents.size(), 0);
  Coordinate position{{0, word.strides}, kLengthCoordinate};
  position.strides[axis] = 1;
  nest.coordinates.push_back(std::move(position));
  nest.extents[axis] = Size::varying(nest.extents[axis].value, multipleOf);
  nest.lengthMultiple = multipleOf;
  nest.set(kLength, std::move(word));
}

void dropLength(LoopNest& nest) {
  nest.erase(kLength);
  std::erase_if(nest.coordinates, [](const Coordinate& c) { return c.name == kLengthCoordinate; });
}

std::optional<std::size_t> lengthAxis(const LoopNest& nest) {
  const auto position = std::ranges::find(nest.coordinates, kLengthCoordinate, &Coordinate::name);
  if (position == nest.coordinates.end()) return std::nullopt;
  const Sizes& strides = position->strides;
  return std::ranges::find(strides, 1, &Size::value) - strides.begin();
}

}  // namespace wgemm

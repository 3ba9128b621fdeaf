#include "gemm/product/winograd.h"

#include <cmath>

#include "gemm/product/epilogue.h"
#include "gemm/product/mappings.h"
#include "problem/length.h"

namespace wgemm {
namespace {

constexpr std::int64_t kTaps = 3;
constexpr std::string_view kInputTiles = "transformed inputs", kFilterTiles = "transformed filters",
                           kSumTiles = "transformed outputs";

/// A transformed operand lies as [tile or filter, position, channel]. So its strides are compiled
/// in, however many tiles there are.
struct TileStrides {
  explicit TileStrides(const Size& channels)
      : position(sizeLike(channels, roundUp(channels.value, 4), 4)),
        tile(position * kTilePositions) {}

  Size position, tile;
};

View tileView(std::string_view name, Sizes strides) {
  View view = temporaryView(name, formatOf(DType::f32), std::move(strides));
  view.padding = 4;
  return view;
}

/// Returns a transformed operand as a transform sees it: m counts the tiles, n the channels, and
/// the stride along k leads from one position to the next.
View transformView(std::string_view name, const Size& tilesOfImage, const Size& channels) {
  const TileStrides strides(channels);
  View view = tileView(name, {strides.tile * tilesOfImage, 0, strides.tile, 1, strides.position});
  view.innerSpan = sizeLike(channels, strides.tile.value - strides.position.value + 1);
  return view;
}

/// Makes the filter's window along one dimension that of a tile, and returns the tile's phases.
Phases::SpatialAxis widenToTile(Im2col::SpatialAxis& axis, const Size& tapPitch) {
  const Size outputs = axis.output;
  axis.output = sizeLike(outputs, ceilDiv(outputs.value, kTileOutputs));
  axis.taps = kTileInputs;
  axis.stride = kTileOutputs;
  axis.reach = kTileInputs - 1;
  axis.padded = axis.padded || !outputs.multipleOf(kTileOutputs);
  return {.count = kTileOutputs, .taps = kTileOutputs, .outputs = outputs, .tapPitch = tapPitch};
}

void mapWinogradTiles(LoopNest& nest) {
  const std::size_t columnAxis = nest.mAxis();
  Im2col& im2col = nest.im2col.value();
  View& filter = nest[kB];
  const Size step = std::exchange(filter.strides.back(), 0);
  const Size tapPitch = im2col.channelsLast ? step * im2col.channels : step;
  Phases phases{.filter = kB,
                .rows = widenToTile(im2col.rows, tapPitch * kTaps),
                .columns = widenToTile(im2col.columns, tapPitch),
                .channelPitch = im2col.channelsLast ? step : step * (kTaps * kTaps),
                .phase = {0, Sizes(nest.extents.size())}};
  filter.innerSpan = 1 + step.value * (nest.k().value - 1);
  if (hasPackedFilters(nest)) {
    const View packed = packedFilters(nest);
    filter.offset = packed.offset;
    filter.format = packed.format;
    filter.padding = packed.padding;
    filter.strides[nest.nAxis()] = 1;
    phases.channelPitch = TileStrides(nest.n()).tile;
    filter.innerSpan = phases.channelPitch.value * (im2col.channels - 1) + packed.innerSpan.value;
  }

  for (const Operand operand : nest.operands()) {
    View& view = nest[operand];
    const std::array pitches{std::exchange(view.strides[kRowAxis], 0),
                             std::exchange(view.strides[columnAxis], 0)};
    if (operand == kOut || !pitches[0].is(0) || !pitches[1].is(0)) view.pixelPitches = pitches;
  }
  // The axis of the rows becomes that of the phases, and that of the one group goes.
  im2col.pixel.strides[kRowAxis] = 0;
  phases.phase.strides[kRowAxis] = 1;
  im2col.phases = std::move(phases);
  im2col.channelsLast = true;
  nest.extents = {nest.extents[kImageAxis], 1, im2col.rows.output * im2col.columns.output, nest.n(),
                  im2col.channels};
  nest.forEachIndex([](Index& index) { index.strides.erase(index.strides.begin() + kGroupAxis); });
}

/// A sample has the same share of the largest size's tiles as of its outputs.
ProblemShape winogradShape(ProblemShape plain, const LoopNest& largest) {
  const Phases& phases = *largest.phases();
  ProblemShape shape = shapeOf(largest);
  double tiles = static_cast<double>(shape.m);
  for (const std::int64_t size : {plain.batch, plain.m, plain.n})
    tiles *= static_cast<double>(size);
  for (const std::int64_t size : {phases.rows.outputs.value, phases.columns.outputs.value, shape.n})
    tiles /= static_cast<double>(size);
  shape.batch = 1;
  shape.m =
      std::max<std::int64_t>(std::llround(std::min(tiles, static_cast<double>(kSaturated))), 1);
  return shape;
}

}  // namespace

const Mapping kWinogradTiles{mapWinogradTiles, winogradShape};

bool suitsWinograd(const LoopNest& lowered) {
  const auto isPlain = [](const Im2col::SpatialAxis& axis) {
    return axis.taps == kTaps && axis.stride == 1 && axis.dilation == 1;
  };
  // The product runs over the tiles of all images, which a length in a buffer could not shorten.
  return lowered.im2col && lowered.phases() == nullptr && isPlain(lowered.im2col->rows) &&
         isPlain(lowered.im2col->columns) && lowered.extents[kGroupAxis].is(1) &&
         !lengthAxis(lowered);
}

std::int64_t transformedBytes(std::int64_t count, std::int64_t channels) {
  return saturatingProduct(count, 4 * TileStrides(channels).tile.value);
}

View packedFilters(const LoopNest& lowered) {
  return inSection(transformView(kFilterTiles, 0, lowered.n()), lowered[kB], kWinogradSection);
}

LoopNest filterTransformOf(const LoopNest& tiles, std::optional<View> section) {
  const Phases& phases = *tiles.phases();
  View filter = tiles[kB];
  filter.strides = {0, 0, phases.channelPitch, filter.strides[tiles.nAxis()],
                    phases.columns.tapPitch};
  // The rows of taps are no loop of the nest.
  filter.innerSpan = 1 + (kTaps - 1) * phases.rows.tapPitch.value;

  LoopNest nest;
  nest.extents = {1, 1, tiles.k(), tiles.n(), kTaps};
  nest.set(kB, std::move(filter));
  nest.set(kOut, section ? std::move(*section) : transformView(kFilterTiles, 0, tiles.n()));
  return nest;
}

LoopNest inputTransformOf(const LoopNest& tiles) {
  LoopNest nest;
  nest.extents = {tiles.extents[0], 1, tiles.m(), tiles.k(), 1};
  nest.inputActivation = tiles.inputActivation;
  Im2col& im2col = nest.im2col.emplace(tiles.im2col.value());
  im2col.phases.reset();
  im2col.channels = 1;
  View image = tiles[kA];
  image.strides[nest.nAxis()] = im2col.channelPitch;
  nest.set(kA, std::move(image));
  nest.set(kOut, transformView(kInputTiles, tiles.m(), tiles.k()));
  return nest;
}

LoopNest tileProductOf(const LoopNest& tiles) {
  const TileStrides in(tiles.k());
  const TileStrides out(tiles.n());
  View filters = tileView(kFilterTiles, {out.position, 0, 1, out.tile});
  if (hasPackedFilters(tiles)) {
    // A piece with some of the output channels still has the strides of them all.
    filters = tiles[kB];
    const Size tile = tiles.phases()->channelPitch;
    filters.strides = {tile.value / kTilePositions, 0, 1, tile};
    filters.innerSpan = 1;
  }

  LoopNest product;
  product.extents = {kTilePositions, tiles.extents[0] * tiles.m(), tiles.n(), tiles.k()};
  product.set(kA, tileView(kInputTiles, {in.position, in.tile, 0, 1}));
  product.set(kB, std::move(filters));
  product.set(kOut, tileView(kSumTiles, {out.position, out.tile, 1, 0}));
  dropEpilogue(product);
  return product;
}

LoopNest outputTransformOf(LoopNest tiles) {
  tiles.erase(kB);
  tiles.inputActivation.reset();
  // The pixels still say where the outputs lie, but no operand is an image now.
  tiles.im2col.value().operand = kB;
  tiles.extents.back() = 1;
  tiles.set(kA, transformView(kSumTiles, tiles.m(), tiles.n()));
  return tiles;
}

}  // namespace wgemm

#include "gemm/product/mappings.h"

#include <cmath>
#include <utility>

#include "gemm/product/maxima.h"
#include "gemm/product/realign.h"

namespace wgemm {
namespace {

void transpose(LoopNest& product) {
  swapAxes(product, product.mAxis(), product.nAxis());
  std::swap(product[kA], product[kB]);
  const auto swap = [](Operand& operand) { operand = operand == kA ? kB : kA; };
  if (product.inputActivation) swap(product.inputActivation->operand);
  if (!product.im2col) return;
  swap(product.im2col->operand);
  if (product.im2col->phases) swap(product.im2col->phases->filter);
}

/// Moves the batch axis `outer` into `inner`, leaving it with one element, if every operand steps
/// through the two as through one.
bool merge(LoopNest& product, std::size_t outer, std::size_t inner) {
  Sizes& extents = product.extents;
  if (outer == inner || extents[outer].is(1)) return false;
  if (inner == product.nAxis() && isGated(product)) return false;
  if (inner == product.nAxis() && product.has(kB) && product[kB].partRows != 0) return false;
  // Only an axis that b does not depend on can join m, and likewise for a and n.
  if (inner >= product.mAxis() && product.has(kB)) {
    const Operand other = inner == product.mAxis() ? kB : kA;
    if (!product[other].strides[outer].is(0)) return false;
    if (product.isImage(other) && !product.im2col->pixel.strides[outer].is(0)) return false;
  }

  if (extents[inner].is(1)) {
    swapAxes(product, outer, inner);
    return true;
  }
  bool uniform = true;
  product.forEachIndex([&](const Index& index) {
    uniform = uniform && index.strides[outer].sameAs(extents[inner] * index.strides[inner]);
  });
  if (!uniform) return false;
  extents[inner] = extents[outer] * extents[inner];
  extents[outer] = 1;
  product.forEachIndex([&](Index& index) { index.strides[outer] = 0; });
  return true;
}

/// Lets the pixels of all images share m, so that small images still fill the tiles.
void stackImages(LoopNest& product) {
  const Im2col::SpatialAxis& rows = product.im2col->rows;
  if (!product[kA].strides[kImageAxis].sameAs(rows.input * rows.pitch)) return;

  LoopNest stacked = product;
  Im2col& im2col = *stacked.im2col;
  stacked[kA].strides[kImageAxis] = 0;
  for (const Operand operand : stacked.operands()) {
    View& view = stacked[operand];
    if (!view.pixelPitches) continue;
    const Size image = product.phases()->rows.outputs * view.pixelPitches->front();
    if (!std::exchange(view.strides[kImageAxis], 0).sameAs(image)) return;
  }
  im2col.pixel.strides[kImageAxis] = rows.output * im2col.columns.output;
  im2col.stackedImages = product.extents[kImageAxis];
  if (merge(stacked, kImageAxis, stacked.mAxis())) product = std::move(stacked);
}

void mergeAll(LoopNest& product) {
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t outer = product.batchRank(); outer-- > 0;) {
      bool merged =
          merge(product, outer, product.mAxis()) || merge(product, outer, product.nAxis());
      for (std::size_t inner = 0; inner < product.batchRank() && !merged; ++inner) {
        merged = !product.extents[inner].is(1) && merge(product, outer, inner);
      }
      changed = changed || merged;
    }
  }
}

bool isColumnMajor(const LoopNest& product) {
  const View& out = product[kOut];
  return (out.pixelPitches ? out.pixelPitches->back() : out.strides[product.mAxis()]).is(1);
}

void fold(LoopNest& product, bool transposed) {
  clearUnitStrides(product);
  if (product.im2col) {
    merge(product, kRowAxis, product.mAxis());
    stackImages(product);
  } else {
    mergeAll(product);
  }
  const bool columnMajor = isColumnMajor(product) && product.has(kB);
  if (columnMajor != transposed && canTranspose(product)) transpose(product);
  dropUnitBatchAxes(product);
}

void mapPlain(LoopNest& product) { fold(product, false); }

void mapTransposed(LoopNest& product) { fold(product, true); }

ProblemShape transposedShape(ProblemShape plain, const LoopNest& /*largest*/) {
  return {plain.batch, plain.n, plain.m, plain.k};
}

void mapChannelwise(LoopNest& product) {
  clearUnitStrides(product);
  swapAxes(product, kGroupAxis, product.nAxis());
  dropUnitBatchAxes(product);
}

/// Its axes do not match the plain ones, so it gets the same share of the largest output.
ProblemShape channelwiseShape(ProblemShape plain, const LoopNest& largest) {
  const auto outputs = [](const ProblemShape& e) {
    return static_cast<double>(e.batch) * static_cast<double>(e.m) * static_cast<double>(e.n);
  };
  ProblemShape scaled = shapeOf(largest);
  const double share = outputs(plain) / std::max(outputs(scaled), 1.0);
  scaled.batch = static_cast<std::int64_t>(std::ceil(static_cast<double>(scaled.batch) * share));
  return scaled;
}

void mapRealigned(LoopNest& product) {
  mapPlain(product);
  realign(product);
}

void mapWithMaxima(LoopNest& product) {
  const bool hasMaxima = product[kB].sections[kMaximaSection] != 0;
  if (hasMaxima) product.set(kBMaxima, packedMaxima(product));
  mapPlain(product);
  if (!hasMaxima || product[kB].isPacked) return;
  product.set(kAMaxima, product[kBMaxima]);
  product.erase(kBMaxima);
}

void mapWithHalves(LoopNest& product) {
  product.set(kBHalves, packedHalves(product));
  mapWithMaxima(product);
}

}  // namespace

const Mapping kPlain{mapPlain};
const Mapping kTransposed{mapTransposed, transposedShape};
const Mapping kChannelwise{mapChannelwise, channelwiseShape};
const Mapping kRealigned{mapRealigned};
const Mapping kWithMaxima{mapWithMaxima};
const Mapping kWithHalves{mapWithHalves};
const Mapping kUnchanged{[](LoopNest& /*nest*/) {}};

void dropUnitBatchAxes(LoopNest& product) {
  for (std::size_t axis = product.batchRank(); axis-- > 0 && product.batchRank() > 1;) {
    if (!product.extents[axis].is(1)) continue;
    const auto position = static_cast<std::ptrdiff_t>(axis);
    product.extents.erase(product.extents.begin() + position);
    product.forEachIndex(
        [&](Index& index) { index.strides.erase(index.strides.begin() + position); });
  }
}

bool canTranspose(const LoopNest& product) { return !isGated(product) && !sumsIntegers(product); }

bool isDepthwise(const LoopNest& lowered) {
  return lowered.im2col && lowered.im2col->channels == 1 && !lowered.extents[kGroupAxis].is(1);
}

}  // namespace wgemm

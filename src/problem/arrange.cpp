#include "problem/arrange.h"

#include <utility>

#include "problem/realign.h"

namespace wgemm {
namespace {

void swapAxes(Product& product, std::size_t first, std::size_t second) {
  std::swap(product.extents[first], product.extents[second]);
  product.forEachIndex(
      [&](Index& index) { std::swap(index.strides[first], index.strides[second]); });
}

void transpose(Product& product) {
  swapAxes(product, product.mAxis(), product.nAxis());
  std::swap(product[Slot::a], product[Slot::b]);
  if (product.window) product.window->role = product.isImage(Slot::a) ? Slot::b : Slot::a;
}

/// Moves the batch axis `outer` into `inner`, leaving it with one element, if every operand steps
/// through the two as through one.
bool merge(Product& product, std::size_t outer, std::size_t inner) {
  Sizes& extents = product.extents;
  if (outer == inner || extents[outer].is(1)) return false;
  // Only an axis that b does not depend on can join m, and likewise for a and n.
  if (inner >= product.mAxis() && product.has(Slot::b)) {
    const Slot other = inner == product.mAxis() ? Slot::b : Slot::a;
    if (!product[other].strides[outer].is(0)) return false;
    if (product.isImage(other) && !product.window->pixel.strides[outer].is(0)) return false;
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
void stackImages(Product& product) {
  const Window::SpatialAxis& rows = product.window->rows;
  if (!product[Slot::a].strides[kImageAxis].sameAs(rows.input * rows.pitch)) return;

  Product stacked = product;
  Window& window = *stacked.window;
  stacked[Slot::a].strides[kImageAxis] = 0;
  window.pixel.strides[kImageAxis] = rows.output * window.columns.output;
  window.stackedImages = product.extents[kImageAxis];
  if (merge(stacked, kImageAxis, stacked.mAxis())) product = std::move(stacked);
}

void mergeAll(Product& product) {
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

void dropUnitBatchAxes(Product& product) {
  for (std::size_t axis = product.batchRank(); axis-- > 0 && product.batchRank() > 1;) {
    if (!product.extents[axis].is(1)) continue;
    const auto position = static_cast<std::ptrdiff_t>(axis);
    product.extents.erase(product.extents.begin() + position);
    product.forEachIndex(
        [&](Index& index) { index.strides.erase(index.strides.begin() + position); });
  }
}

}  // namespace

bool isDepthwise(const Product& lowered) {
  return lowered.window && lowered.window->channels == 1 && !lowered.extents[kGroupAxis].is(1);
}

Product arrange(Product product, Form form) {
  // A stride along a single element means nothing, and must not spoil what is known of alignment.
  for (std::size_t axis = 0; axis < product.extents.size(); ++axis) {
    if (!product.extents[axis].is(1)) continue;
    product.forEachIndex([&](Index& index) { index.strides[axis] = 0; });
  }

  if (form == Form::channelwise) {
    swapAxes(product, kGroupAxis, product.nAxis());
  } else {
    if (product.window) {
      merge(product, kRowAxis, product.mAxis());
      stackImages(product);
    } else {
      mergeAll(product);
    }
    const Sizes& outStrides = product[Slot::out].strides;
    const bool columnMajor = outStrides[product.mAxis()].is(1) && product.has(Slot::b);
    if (columnMajor != (form == Form::transposed)) transpose(product);
  }
  dropUnitBatchAxes(product);
  if (form == Form::realigned) realign(product);
  return product;
}

}  // namespace wgemm

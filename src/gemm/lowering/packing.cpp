// The layout of packed weights. It is settled before any kernel is chosen, so no tuning can make
// them stale.
#include <algorithm>
#include <numeric>

#include "gemm/kernels/gemm_kernel.h"
#include "gemm/lowering/lower.h"
#include "gemm/product/maxima.h"
#include "gemm/product/winograd.h"
#include "problem/length.h"
#include "support/fail.h"
#include "support/sort.h"

namespace wgemm {
namespace {

/// Returns the copy that `pack` makes, as a product with no b.
LoopNest packingCopy(const StoredTensor& b, const Packing& packing, std::int64_t byteOffset) {
  std::vector<std::size_t> order(b.shape.size());
  std::iota(order.begin(), order.end(), 0);
  sortBy(order, [&](std::size_t axis) {
    return b.shape[axis].is(1) ? -kSaturated : -packing.strides[axis].value;
  });

  const std::int64_t elementBytes = bytesOf(b.dtype);
  View source;
  source.offset = Size::varying(byteOffset / elementBytes, b.alignment / elementBytes);
  source.buffer = Slot::b;
  source.format = &formatOf(b.dtype);
  View packed = source;
  packed.offset = Size::varying(0, 256);
  packed.buffer = Slot::out;
  packed.padding = 128 / packed.bits();

  LoopNest copy;
  dropEpilogue(copy);
  const auto addAxis = [&](Size extent, Size sourceStride, Size packedStride) {
    copy.extents.push_back(extent);
    source.strides.push_back(sourceStride);
    packed.strides.push_back(packedStride);
  };
  addAxis(1, 0, 0);
  addAxis(1, 0, 0);
  // With blocks, the axes come in this order: the batch, the rows, the outer axes of k, and its
  // innermost one. The rows and that last axis each step from block to block, and then within one.
  const std::int64_t pitch = packing.blockedPitch;
  std::size_t rowAxis = 0;
  for (const std::size_t axis : order) {
    const Size& from = b.strides[axis];
    const std::int64_t extent = b.shape[axis].value;
    const std::int64_t to = packing.strides[axis].value;
    if (pitch == 0 || to > pitch || extent == 1) {
      addAxis(extent, from, to);
    } else if (to == pitch) {
      rowAxis = axis;
      addAxis(extent / kPackedBlock, from * kPackedBlock, pitch * kPackedBlock);
    } else if (to > 1) {
      addAxis(extent, from, to * kPackedBlock);
    } else {
      addAxis(extent / kPackedBlock, from * kPackedBlock, kPackedBlock * kPackedBlock);
      addAxis(4, b.strides[rowAxis], 4 * kPackedBlock);
      addAxis(4, b.strides[rowAxis] * 4, kPackedBlock);
      addAxis(kPackedBlock, from, 1);
    }
  }
  addAxis(1, 0, 0);
  copy.set(kA, std::move(source));
  copy.set(kOut, std::move(packed));
  return copy;
}

/// N must be an even number of blocks, so that the two halves of a gated layer are whole too.
/// Fewer columns than 128 cannot fill the tiles that gain from blocks.
bool suitsBlocks(const LoopNest& product) {
  const std::int64_t n = product.n().value;
  const std::int64_t k = product.k().value;
  return n >= 128 && n % (2 * kPackedBlock) == 0 && k > 0 && k % kPackedBlock == 0;
}

std::vector<Packing::Step> sectionSteps(const LoopNest& lowered) {
  std::vector<Packing::Step> steps;
  if (lowered[kB].sections[kMaximaSection] != 0)
    steps.push_back(
        {maximaKernel(), "find the weights' maxima", sectionPass(lowered, kMaximaSection)});
  if (lowered[kB].sections[kHalvesSection] != 0)
    steps.push_back({splitKernel(), "split the weights", sectionPass(lowered, kHalvesSection)});
  if (lowered[kB].sections[kWinogradSection] != 0) {
    LoopNest tiles = lowered;
    tiles[kB].sections = {};
    kWinogradTiles.apply(tiles);
    steps.push_back({filterTransformKernel(), "transform the filters",
                     filterTransformOf(tiles, packedFilters(lowered))});
  }
  // Both the copy and the section lie in the buffer that `pack` writes.
  for (Packing::Step& step : steps) {
    for (const Operand operand : step.nest.operands()) {
      step.nest[operand].buffer = Slot::out;
      step.nest[operand].sharesOutputBuffer = operand != kOut;
    }
  }
  return steps;
}

}  // namespace

void addSections(Packing& packing, LoopNest& product, bool takesBlocks, const Limits& limits) {
  const auto add = [&](Section section, std::int64_t bytes) {
    const std::int64_t begin = roundUp(packing.bytes, kSectionAlignment);
    const std::int64_t end = saturatingSum(begin, bytes);
    // The pass that writes a section binds it together with the copy, and is never cut.
    const std::int64_t room =
        std::min(bindingRoom(limits) - kSectionAlignment, limits.maxBufferSize);
    if (packing.bytes == 0 || end > room) return;
    product[kB].sections[section] = begin;
    packing.bytes = end;
    packing.sections = sectionSteps;
  };
  // With phases, or with a length along k, a line's maximum depends on more than the weights.
  if (product.precision.splitF32 && product.phases() == nullptr &&
      lengthAxis(product) != product.kAxis())
    add(kMaximaSection, maximaBytes(product, kB, valuesOf(product.extents)));
  if (product.precision.winograd)
    add(kWinogradSection, transformedBytes(product.im2col.value().channels, product.n().value));
  if (takesBlocks && product[kB].sections[kMaximaSection] != 0 && suitsBlocks(product)) {
    add(kHalvesSection,
        saturatingProduct(maximaBytes(product, kB, valuesOf(product.extents)), product.k().value));
  }
}

void blockWeights(Packing& packing, const StoredTensor& stored, LoopNest& product,
                  const Limits& limits) {
  View& b = product[kB];
  const std::int64_t pitch = b.strides[product.nAxis()].value;
  // A filter's k is several axes, of which the innermost must be whole blocks by itself.
  bool hasWholeRuns = false;
  for (std::size_t axis = 0; axis < stored.shape.size(); ++axis)
    hasWholeRuns |= packing.strides[axis].is(1) && stored.shape[axis].multipleOf(kPackedBlock);
  // A column reaches as far as 16 rows do, and that must be no reason to cut k.
  const bool fits = pitch <= bindingRoom(limits) / (2 * kPackedBlock);
  b.isBlocked = b.format == &formatOf(DType::f16) && b.strides.back().is(1) &&
                suitsBlocks(product) && hasWholeRuns && fits;
  if (b.isBlocked) packing.blockedPitch = pitch;
}

// Narrow weights mostly meet gemv, the tensor cores and dot products, which like k contiguous. f32
// weights mostly meet the tiled kernel, which would have to transpose such rows.
bool packsAlongK(DType dtype) { return dtype != DType::f32; }

Packing packWeights(const StoredTensor& b, const std::vector<std::size_t>& order,
                    std::size_t rowRank) {
  if (!b.isFixed()) {
    failInvalid("constantB is set and b's shape or strides vary; expected plain numbers");
  }
  const std::int64_t elementBytes = bytesOf(b.dtype);
  Packing packing{.strides = Sizes(order.size()), .kernel = combineKernel, .nest = packingCopy};
  std::int64_t stride = 1;
  for (std::size_t step = 1; step <= order.size(); ++step) {
    const std::size_t axis = order[order.size() - step];
    packing.strides[axis] = stride;
    stride = saturatingProduct(stride, b.shape[axis].value);
    if (step != rowRank) continue;
    // Long rows start on a cache line. That would waste much on short ones, which start on 16
    // bytes.
    const std::int64_t rowAlignment = stride * elementBytes > 1024 ? 128 : 16;
    stride = roundUp(stride, rowAlignment / elementBytes);
  }
  packing.bytes = saturatingProduct(stride, elementBytes);
  return packing;
}

}  // namespace wgemm

// What the cost model needs to know of a product's operands.
#include "gemm/kernels/gemm_kernel.h"

namespace wgemm {
namespace {

bool dependsOnBatch(const LoopNest& product, Operand operand) {
  const Sizes& strides = product[operand].strides;
  return product.isImage(operand) || std::any_of(strides.begin(), strides.end() - 3,
                                                 [](const Size& stride) { return !stride.is(0); });
}

double bytesOfElement(const LoopNest& product, Operand operand) {
  const double bytes = product[operand].format->bytesPerElement();
  if (!product.isImage(operand)) return bytes;
  // Patches overlap, and the overlap comes from the cache.
  const Im2col& im2col = *product.im2col;
  const std::int64_t phases = im2col.phases ? im2col.phases->count() : 1;
  return bytes * static_cast<double>(im2col.rows.stride * im2col.columns.stride) /
         static_cast<double>(im2col.rows.taps * im2col.columns.taps * phases);
}

}  // namespace

MemoryUse GemmKernel::memoryUse(const LoopNest& product) const {
  const auto input = [&](Operand operand) -> MemoryUse::Input {
    return {.elementBytes = bytesOfElement(product, operand),
            .isBatched = dependsOnBatch(product, operand),
            .isWeights = product[operand].isPacked || product.isQuantized(operand)};
  };
  MemoryUse use{{input(kA), input(kB)}, bytesOfElement(product, kOut), storesPerQuad(product)};
  for (const Operand operand : {kA, kB}) {
    // A realigning copy reads and writes each element once.
    if (product[operand].isTemporary())
      use.streamedBytes[operand.index] = 2 * use.inputs[operand.index].elementBytes;
  }
  return use;
}

}  // namespace wgemm

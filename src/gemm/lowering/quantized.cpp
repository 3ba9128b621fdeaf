// Quantized weights as views: the operands of ONNX Runtime's MatMulNBits, and GGUF's blocks.
#include <algorithm>

#include "gemm/lowering/lower.h"
#include "support/names.h"

namespace wgemm {
namespace {

std::int64_t elementsOf(const StoredTensor& operand) {
  std::int64_t count = 1;
  for (const Size& size : operand.shape) count = saturatingProduct(count, size.value);
  return count;
}

std::int64_t inferBlockSize(const Operands<StoredTensor>& stored, std::int64_t bits) {
  if (stored.b.shape.size() == 3) return stored.b.shape[2].value * 8 / bits;
  return elementsOf(stored.b) * 8 / bits / std::max<std::int64_t>(elementsOf(stored.scales), 1);
}

void checkPlain(const Resolver& resolver, Slot slot) {
  if (!resolver.has(slot)) return;
  const Tensor& tensor = resolver.declared(slot);
  if (!tensor.strides.empty() || std::ranges::any_of(tensor.shape, &Dim::varies)) {
    failInvalid(
        "{} has strides or varying sizes; expected quantized operands to be dense and fixed",
        nameOf(slot));
  }
}

/// One row of `columns` for each output column, or all of them flat.
void checkRows(const Resolver& resolver, Slot slot, std::int64_t rows, std::int64_t columns) {
  const Shape shape = valuesOf(resolver.stored[slot].shape);
  if (shape != Shape{rows, columns} && shape != Shape{rows * columns}) {
    failInvalid("{}; expected [{}, {}] or [{}]", resolver.describe(slot), rows, columns,
                rows * columns);
  }
}

/// A view of `rowLength` elements for each n, of which each serves `kBlock` steps of k.
View rowsView(const Resolver& resolver, const LoopNest& product, Slot slot, std::int64_t rowLength,
              std::int64_t kBlock) {
  Sizes strides(product.extents.size());
  strides[product.nAxis()] = rowLength;
  strides[product.kAxis()] = 1;
  View view = resolver.view(slot, std::move(strides));
  view.kBlock = kBlock;
  return view;
}

View asCodes(View bytes, const Format& format) {
  bytes.format = &format;
  bytes.offset = bytes.offset * (8 / format.bits);
  return bytes;
}

void checkWeights(const Resolver& resolver, const LoopNest& product) {
  if (const std::int64_t alignment = resolver.stored.b.alignment; alignment < 4)
    failInvalid("b.alignment is {}; expected at least 4 for codes", alignment);
  for (const Slot slot : {Slot::b, Slot::scales, Slot::zeroPoints}) checkPlain(resolver, slot);
  if (!product.k().fixed() || resolver.hasLengthOn(product.kAxis())) {
    failInvalid("{}; expected a fixed K with quantized weights", resolver.describe(Slot::a));
  }
}

}  // namespace

void lowerBlocks(BlockFormat blockFormat, const Resolver& resolver, LoopNest& product) {
  const Format& format = formatOf(blockFormat);
  checkWeights(resolver, product);
  const std::int64_t k = product.k().value;
  if (k % format.blockSize != 0) {
    failInvalid("{}; expected a K that is a multiple of {}, the weights in a block of {}",
                resolver.describe(Slot::a), format.blockSize, format.name);
  }
  const std::int64_t rowBytes = k / format.blockSize * format.blockBytes;
  if (resolver.stored.b.shape.back().value != rowBytes) {
    failInvalid("{}; expected rows of {} bytes, for K = {} in {}", resolver.describe(Slot::b),
                rowBytes, k, format.name);
  }
  View& b = product[kB];
  b.format = &format;
  b.kBlock = format.blockSize;
  b.innerSpan = b.strides[product.kAxis()] = format.blockBytes;
}

void lowerQuantized(const Quantization& quantization, const Resolver& resolver, LoopNest& product) {
  const Operands<StoredTensor>& stored = resolver.stored;
  const Format& format = formatOfCodes("quantization.bits", quantization.bits);
  const std::int64_t bits = format.bits;
  checkWeights(resolver, product);

  const std::int64_t block =
      quantization.blockSize != 0 ? quantization.blockSize : inferBlockSize(stored, bits);
  if (!isPowerOfTwo(block) || block < 16 || block > 256) {
    failInvalid("the block size is {}{}; expected 16, 32, 64, 128 or 256", block,
                quantization.blockSize != 0
                    ? ""
                    : fmt::format(", as {} with {} bits", resolver.describe(Slot::b), bits));
  }
  const std::int64_t n = product.n().value;
  const std::int64_t blocks = ceilDiv(product.k().value, block);
  const std::int64_t blockBytes = block * bits / 8;
  const Shape codes = valuesOf(stored.b.shape);
  if (codes != Shape{n, blocks, blockBytes} && codes != Shape{n, blocks * blockBytes}) {
    failInvalid("{}; expected [{}, {}, {}] for K = {} in blocks of {} with {} bits",
                resolver.describe(Slot::b), n, blocks, blockBytes, product.k().value, block, bits);
  }
  product.set(kB, asCodes(rowsView(resolver, product, Slot::b, blocks * block, 1), format));
  product[kB].padding = block;
  product[kB].scales = &kScales;

  checkRows(resolver, Slot::scales, n, blocks);
  product.set(kScales, rowsView(resolver, product, Slot::scales, blocks, block));

  if (!resolver.has(Slot::zeroPoints)) return;
  const bool packed = stored.zeroPoints.dtype == DType::u8;
  const std::int64_t rowLength = packed ? roundUp(blocks, 8 / bits) : blocks;
  checkRows(resolver, Slot::zeroPoints, n, packed ? rowLength * bits / 8 : rowLength);
  View zeroPoints = rowsView(resolver, product, Slot::zeroPoints, rowLength, block);
  product[kB].zeroPoints = &kZeroPoints;
  product.set(kZeroPoints, packed ? asCodes(std::move(zeroPoints), format) : zeroPoints);
}

}  // namespace wgemm

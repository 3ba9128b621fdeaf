#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "host/codes.h"
#include "support/names.h"

namespace wgemm {
namespace host {
namespace {

HostArray zeros(DType dtype, const Shape& shape) {
  std::int64_t bytes = bytesOf(dtype);
  for (const std::int64_t size : shape) bytes *= size;
  if (bytes > std::numeric_limits<std::ptrdiff_t>::max()) throw std::bad_alloc();
  return {dtype, shape, std::vector<std::byte>(static_cast<std::size_t>(bytes))};
}

void storeCode(std::byte* row, std::int64_t index, std::int64_t bits, double code) {
  row[index * bits / 8] |=
      static_cast<std::byte>(static_cast<unsigned>(code) << (index * bits % 8));
}

/// Rounds up, so that the block's extremes stay within reach of its codes. Returns what it stored.
double storeScale(HostArray& scales, std::int64_t index, double scale) {
  std::byte* target = scales.data.data() + index * bytesOf(scales.dtype);
  const auto stored = [&] { return formatOf(scales.dtype).decode(target, 0); };
  storeFloat(scales.dtype, static_cast<float>(scale), target);
  if (stored() < scale) {
    // The next float up has the next bits. Every device is little-endian, as this assumes.
    std::uint32_t bits = 0;
    const auto width = static_cast<std::size_t>(bytesOf(scales.dtype));
    std::memcpy(&bits, target, width);
    ++bits;
    std::memcpy(target, &bits, width);
  }
  if (std::isinf(stored()) && scales.dtype == DType::f16) {
    failInvalid("scaleDType is f16; expected f32, since the weights need a scale over 65504");
  }
  return stored();
}

/// Fills in block `block` of column `n`.
void quantizeBlock(std::span<const double> weights, std::int64_t n, std::int64_t block,
                   std::int64_t bits, QuantizedWeights& result) {
  const double lastCode = (1U << bits) - 1;
  double zero = 1U << (bits - 1);
  double below = 0;
  double above = 0;
  for (const double weight : weights) {
    below = std::max(below, -weight);
    above = std::max(above, weight);
  }
  const std::int64_t index = n * result.scales.shape[1] + block;
  const double scale =
      storeScale(result.scales, index,
                 result.zeroPoints ? (below + above) / lastCode
                                   : std::max(below / zero, above / (lastCode - zero)));
  const auto steps = [&](double weight) { return scale == 0 ? 0 : std::nearbyint(weight / scale); };

  if (auto& points = result.zeroPoints) {
    zero = steps(below);
    storeCode(points->data.data() + n * points->shape[1], block, bits, zero);
  }
  std::byte* codes = result.b.data.data() + index * result.b.shape[2];
  std::int64_t i = 0;
  for (const double weight : weights) {
    double step = std::clamp(steps(weight), -zero, lastCode - zero);
    // The nearest code to one of f32's largest values may lie beyond them all.
    if (std::abs(step) * scale > std::numeric_limits<float>::max()) step -= std::copysign(1, step);
    storeCode(codes, i++, bits, step + zero);
  }
}

QuantizedWeights quantizeView(const View& weights, const QuantizeOptions& options) {
  const std::int64_t bits = formatOfCodes("bits", options.bits).bits;
  const std::int64_t blockSize = options.blockSize;
  checkBlockSize(blockSize);
  weights.expectFloats();
  if (weights.shape.size() != 2) {
    failInvalid("weights.shape is {}; expected 2 axes: one matrix, with no batch axis",
                weights.shape);
  }
  const DType scaleDType = options.scaleDType.value_or(weights.dtype);
  if (!isFloat(scaleDType)) {
    failInvalid("scaleDType is {}; expected f32, f16 or bf16", nameOf(scaleDType));
  }

  const std::size_t kAxis = options.transposed ? 1 : 0;
  const std::int64_t depth = weights.shape[kAxis];
  const std::int64_t columns = weights.shape[1 - kAxis];
  const std::int64_t blocks = (depth + blockSize - 1) / blockSize;
  QuantizedWeights result{zeros(DType::u8, {columns, blocks, packedBytes(blockSize, bits)}),
                          zeros(scaleDType, {columns, blocks}), std::nullopt};
  if (options.zeroPoints)
    result.zeroPoints = zeros(DType::u8, {columns, packedBytes(blocks, bits)});

  std::vector<double> values(static_cast<std::size_t>(blockSize));
  for (std::int64_t index = 0; index < columns * blocks; ++index) {
    const std::int64_t n = index / blocks;
    const std::int64_t block = index % blocks;
    std::int64_t k = block * blockSize;
    for (double& value : values) {
      const std::int64_t offset = n * weights.strides[1 - kAxis] + k * weights.strides[kAxis];
      value = k < depth ? weights.at(offset) : 0;
      if (!std::isfinite(value)) {
        failInvalid("the weight at k = {}, n = {} is {}; expected a finite number", k, n, value);
      }
      ++k;
    }
    quantizeBlock(values, n, block, bits, result);
  }
  return result;
}

}  // namespace
}  // namespace host

Result<QuantizedWeights> tryQuantize(const HostTensor& weights, const QuantizeOptions& options) {
  return attempt([&] { return host::quantizeView({"weights", weights}, options); });
}

}  // namespace wgemm

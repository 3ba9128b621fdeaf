#include "host/codes.h"

#include <bit>

#include "support/names.h"

namespace wgemm::host {

void checkBlockSize(std::int64_t blockSize) {
  if (blockSize < 16 || blockSize > 256 || !std::has_single_bit(static_cast<unsigned>(blockSize))) {
    failInvalid("blockSize is {}; expected a power of two from 16 to 256", blockSize);
  }
}

Codes::Codes(const Quantization& quantization, const Operands<HostTensor>& operands, std::int64_t k)
    : codes_("b", operands.b),
      scales_("scales", operands.scales),
      format_(&formatOfCodes("bits", quantization.bits)),
      bits_(quantization.bits),
      k_(k) {
  if (codes_.dtype != DType::u8) failInvalid("b.dtype is {}; expected u8", nameOf(codes_.dtype));
  if (codes_.shape.size() == 2) splitRows();
  if (codes_.shape.size() != 3) {
    failInvalid("b.shape is {}; expected [N, blocks, bytes a block], with no batch axis",
                codes_.shape);
  }
  blockSize_ = quantization.blockSize != 0 ? quantization.blockSize : codes_.shape[2] * 8 / bits_;
  checkBlockSize(blockSize_);
  blocks_ = (k + blockSize_ - 1) / blockSize_;

  const Shape expected{columns(), blocks_, packedBytes(blockSize_, bits_)};
  if (codes_.shape != expected) codes_.failShape(expected);
  scales_.expectFloats();
  scales_.expectCountOf({columns(), blocks_});
  if (operands.zeroPoints.present || quantization.zeroPoints) {
    const View& points = zeroPoints_.emplace("zeroPoints", operands.zeroPoints);
    const bool packed = points.dtype == DType::u8;
    points.expectCountOf({columns(), packed ? packedBytes(blocks_, bits_) : blocks_});
  }
}

void Codes::splitRows() {
  const std::int64_t blocks = scales_.count() / std::max<std::int64_t>(columns(), 1);
  if (blocks == 0 || codes_.shape[1] % blocks != 0) return;
  const std::int64_t blockBytes = codes_.shape[1] / blocks;
  codes_.shape = {columns(), blocks, blockBytes};
  codes_.strides.insert(codes_.strides.begin() + 1, blockBytes * codes_.strides[1]);
}

double Codes::zeroPoint(std::int64_t n, std::int64_t block) const {
  if (!zeroPoints_) return 1U << (bits_ - 1);
  if (zeroPoints_->dtype != DType::u8) return zeroPoints_->element(n * blocks_ + block);
  const std::int64_t byte = n * packedBytes(blocks_, bits_) + block / format_->blockSize;
  return zeroPoints_->decode(*format_, zeroPoints_->offsetOf(byte), block % format_->blockSize);
}

void Codes::decodeColumn(std::int64_t n, std::vector<Weight>& weights) const {
  weights.clear();
  for (std::int64_t block = 0; block < blocks_; ++block) {
    const double scale = scales_.element(n * blocks_ + block);
    const double zero = zeroPoint(n, block);
    // Kernels on bytes subtract packed zero points of under 8 bits from the codes, and no others.
    const bool isNarrow = bits_ < 8 && zeroPoints_ && zeroPoints_->dtype == DType::u8;
    const double middle = isNarrow ? zero : 1U << (bits_ - 1);
    const std::int64_t start = n * codes_.strides[0] + block * codes_.strides[1];
    for (std::int64_t i = 0; i < std::min(blockSize_, k_ - block * blockSize_); ++i) {
      const std::int64_t byte = i * bits_ / 8;
      const double code =
          codes_.decode(*format_, start + byte * codes_.strides[2], i - byte * format_->blockSize);
      weights.push_back(
          {static_cast<int>(code - middle), scale, middle == zero ? 0 : (zero - middle) * scale});
    }
  }
}

}  // namespace wgemm::host

// The layout of ONNX Runtime's MatMulNBits.
#pragma once

#include "host/view.h"

namespace wgemm::host {

/// Throws unless wgemm supports the size.
void checkBlockSize(std::int64_t blockSize);

/// How many bytes hold `count` codes.
constexpr std::int64_t packedBytes(std::int64_t count, std::int64_t bits) {
  return (count * bits + 7) / 8;
}

/// Quantized weights, read as the [K, N] matrix that they stand for.
class Codes {
 public:
  Codes(const Quantization& quantization, const Operands<HostTensor>& operands, std::int64_t k);

  [[nodiscard]] std::int64_t columns() const { return codes_.shape[0]; }
  /// The K weights of column `n`.
  void decodeColumn(std::int64_t n, std::vector<Weight>& weights) const;

 private:
  /// Views codes of the shape [N, bytes a row] as blocks, one for each scale.
  void splitRows();
  [[nodiscard]] double zeroPoint(std::int64_t n, std::int64_t block) const;

  View codes_, scales_;
  std::optional<View> zeroPoints_;
  const Format* format_;
  std::int64_t bits_, k_, blockSize_ = 0, blocks_ = 0;
};

}  // namespace wgemm::host

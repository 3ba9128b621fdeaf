// Weights that lie in several buffers, each with some of their N rows.
#include "gemm/lowering/lower.h"
#include "support/fail.h"

namespace wgemm {

std::string_view obstacleToParts(const Matmul& matmul) {
  const Tensor& b = matmul.b;
  if (matmul.constantB) return "no constantB with it, as packed weights are one buffer";
  if (!matmul.transB && !matmul.blockFormat && !matmul.quantization)
    return "transB, a blockFormat or a quantization with it, so that b has a row for each of N";
  if (b.shape.size() != 2 && !matmul.quantization) return "a b of two axes with it";
  if (std::ranges::any_of(b.shape, &Dim::varies) || std::ranges::any_of(b.strides, &Dim::varies))
    return "plain numbers in b.shape and b.strides with it";
  if (b.sharesOutputBuffer) return "no b.sharesOutputBuffer with it";
  if (matmul.gated == Gating::halves)
    return "gated to be interleaved with it, as a gate and its value must share a buffer";
  return {};
}

void lowerParts(const Matmul& matmul, StoredTensor& b, LoopNest& product) {
  // Each buffer takes a dispatch, and a stage has no more than this.
  constexpr std::int64_t kMostParts = 1 << 16;
  const std::int64_t rows = matmul.rowsPerBuffer;
  const std::int64_t n = product.n().value;
  if (rows < 0) failInvalid("rowsPerBuffer is {}; expected 0 or more", rows);
  if (const std::string_view obstacle = obstacleToParts(matmul); !obstacle.empty())
    failInvalid("rowsPerBuffer is {}; expected {}", rows, obstacle);
  if (matmul.gated != Gating::none && rows < n && rows % 2 != 0) {
    failInvalid(
        "rowsPerBuffer is {}; expected an even number with gated, as a gate and its value must "
        "share a buffer",
        rows);
  }
  if (rows < ceilDiv(n, kMostParts)) {
    fail(ErrorCode::limitExceeded,
         "rowsPerBuffer is {}; expected at least {}, as b's {} rows may take {} buffers at most",
         rows, ceilDiv(n, kMostParts), n, kMostParts);
  }
  b.partRows = product[kB].partRows = std::min(rows, kMaxExtent);
}

}  // namespace wgemm

// Data in host memory: f16 conversion, quantization, and a check of results against float64.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "wgemm/error.h"
#include "wgemm/problem.h"

namespace wgemm {

/// Rounds to nearest, ties to even; overflows to infinity.
std::uint16_t toF16(float value);
float fromF16(std::uint16_t bits);
/// The same for bfloat16, which has f32's range and 8 bits of precision.
std::uint16_t toBf16(float value);
float fromBf16(std::uint16_t bits);

/// Borrowed host memory.
struct HostTensor {
  HostTensor() = default;
  HostTensor(DType type, std::span<const std::byte> bytes, Shape sizes)
      : dtype(type), data(bytes), shape(std::move(sizes)), present(true) {}
  HostTensor(std::span<const float> values, Shape sizes)
      : HostTensor(DType::f32, std::as_bytes(values), std::move(sizes)) {}
  HostTensor(std::span<const std::uint16_t> f16Bits, Shape sizes)
      : HostTensor(DType::f16, std::as_bytes(f16Bits), std::move(sizes)) {}
  HostTensor(std::span<const std::uint8_t> codes, Shape sizes)
      : HostTensor(DType::u8, std::as_bytes(codes), std::move(sizes)) {}
  HostTensor(std::span<const std::int8_t> values, Shape sizes)
      : HostTensor(DType::i8, std::as_bytes(values), std::move(sizes)) {}
  HostTensor(std::span<const std::int32_t> values, Shape sizes)
      : HostTensor(DType::i32, std::as_bytes(values), std::move(sizes)) {}

  DType dtype = DType::f32;
  std::span<const std::byte> data;
  Shape shape;
  Shape strides;  ///< In elements; empty means dense. Only `verify` takes others.
  bool present = false;
};

/// Owned, dense host memory.
struct HostArray {
  operator HostTensor() const { return {dtype, data, shape}; }
  /// The values, widened if need be.
  [[nodiscard]] std::vector<float> floats() const;

  DType dtype = DType::f32;
  Shape shape;
  std::vector<std::byte> data;
};

struct QuantizeOptions {
  std::int64_t bits = 4;
  std::int64_t blockSize = 32;
  bool zeroPoints = false;  ///< Fits each block's range, not just its magnitude.
  bool transposed = false;  ///< The weights are [N, K], as PyTorch keeps them, not [K, N].
  std::optional<DType> scaleDType{};  ///< Defaults to the weights'.
};

/// The operands of the same names in a `Matmul` with a `Quantization`.
struct QuantizedWeights {
  HostArray b;
  HostArray scales;
  std::optional<HostArray> zeroPoints;
};

/// Rounds each weight to the nearest code.
Result<QuantizedWeights> tryQuantize(const HostTensor& weights, const QuantizeOptions& = {});
inline QuantizedWeights quantize(const HostTensor& weights, const QuantizeOptions& options = {}) {
  return tryQuantize(weights, options).value();
}

struct Verification {
  [[nodiscard]] bool passed() const { return failures == 0; }

  std::int64_t checked = 0;
  std::int64_t failures = 0;  ///< Outputs that are further off than the documented bound.
  std::int64_t inexact = 0;   ///< Outputs that differ at all from the reference, once rounded.
  double maxError = 0;
  double maxErrorOverBound = 0;
  /// The output that is worst against its bound, by its position in row-major order.
  std::int64_t worstIndex = 0;
  double worstValue = 0;
  double worstReference = 0;
};

/// Compares `operands.out` with the problem computed directly in float64. Types, shapes and strides
/// are taken from the operands, and b is never packed. With `samples` above 0, only that many
/// outputs are checked: the corners, and the same scattered ones on every call.
Result<Verification> tryVerify(const AnyProblem& problem, const Operands<HostTensor>& operands,
                               std::int64_t samples = 0);
inline Verification verify(const AnyProblem& problem, const Operands<HostTensor>& operands,
                           std::int64_t samples = 0) {
  return tryVerify(problem, operands, samples).value();
}

}  // namespace wgemm

// Literal tensors for the tests of the reference.
#pragma once

#include <gtest/gtest.h>

#include <numeric>

#include "wgemm/host.h"

namespace wgemm::literal {

using Values = std::vector<float>;

template <class T>
HostArray arrayOf(DType dtype, const Shape& shape, const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {dtype, shape, {bytes.begin(), bytes.end()}};
}

inline HostArray f32(const Shape& shape, const Values& values) {
  return arrayOf(DType::f32, shape, values);
}

inline HostArray f16(const Shape& shape, const Values& values) {
  std::vector<std::uint16_t> bits;
  for (const float value : values) bits.push_back(toF16(value));
  return arrayOf(DType::f16, shape, bits);
}

inline HostArray u8(const Shape& shape, const std::vector<std::uint8_t>& values) {
  return arrayOf(DType::u8, shape, values);
}

inline HostArray i32(const Shape& shape, const std::vector<std::int32_t>& values) {
  return arrayOf(DType::i32, shape, values);
}

/// 1, 2, ..., count
inline Values counting(std::size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

inline testing::AssertionResult isExact(const AnyProblem& problem,
                                        const Operands<HostTensor>& data) {
  const Verification result = verify(problem, data);
  if (result.passed() && result.inexact == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "output " << result.worstIndex << " is "
                                     << result.worstValue << ", not " << result.worstReference;
}

template <class T>
testing::AssertionResult isRefused(const Result<T>& result, std::string_view words) {
  if (result) return testing::AssertionFailure() << "it was accepted";
  const std::string_view message = result.error().what();
  return testing::AssertionResult(message.find(words) != std::string_view::npos) << message;
}

}  // namespace wgemm::literal

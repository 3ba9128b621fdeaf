// The devices that the runtime's tests share, and small things that most of them need.
#pragma once

#include <gmock/gmock.h>

#include <string_view>
#include <vector>

#include "runtime/gpu.h"
#include "support/names.h"

namespace wgemm::test {

/// Opened on first use. Without an adapter it throws, which fails the test.
inline const Context& sharedContext(bool defaultLimits = false) {
  // Never destroyed: a driver may have shut down by the time that statics are.
  if (defaultLimits) {
    static const auto* const context = new Context(Context::open({.defaultLimits = true}));
    return *context;
  }
  static const auto* const context = new Context(Context::open());
  return *context;
}

inline gpu::Buffer upload(const gpu::Gpu& gpu, const std::vector<float>& values) {
  return gpu.upload(std::as_bytes(std::span(values)));
}

inline std::vector<float> readFloats(const gpu::Gpu& gpu, WGPUBuffer buffer, std::int64_t count) {
  return HostArray{DType::f32, {count}, gpu.read(buffer, count * 4)}.floats();
}

/// [[1, 2], [3, 4]] squared, for the tests whose subject is not the arithmetic.
struct Square {
  explicit Square(const Context& context)
      : gpu(context), x(upload(gpu, values)), out(gpu.createBuffer(16)) {}

  [[nodiscard]] Operands<BufferView> operands() const { return {.a = {x}, .b = {x}, .out = {out}}; }
  [[nodiscard]] std::vector<float> run(const Op& op) const {
    gpu.submit(op.bind(operands()));
    return readFloats(gpu, out, 4);
  }

  static inline const Matmul problem{.a = {.shape = {2, 2}}, .b = {.shape = {2, 2}}};
  static inline const std::vector<float> values{1, 2, 3, 4};
  static inline const std::vector<float> expected{7, 10, 15, 22};
  static inline const HostTensor host{values, {2, 2}};

  gpu::Gpu gpu;
  gpu::Buffer x, out;
};

template <class T>
testing::AssertionResult failsWith(const Result<T>& result, ErrorCode code, std::string_view text) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  const std::string_view message = result.error().what();
  return testing::AssertionResult(result.error().code() == code &&
                                  message.find(text) != std::string_view::npos)
         << nameOf(result.error().code()) << ": " << message;
}

}  // namespace wgemm::test

// What the tests of the C API share.
#pragma once

#include <algorithm>
#include <memory>

#include "runtime/devices.h"
#include "wgemm/wgemm_c.h"

namespace wgemm::test {

inline testing::AssertionResult ends(WGEMMError error, WGEMMErrorCode code, std::string_view text) {
  const std::unique_ptr<WGEMMErrorImpl, void (*)(WGEMMError)> owner(error, wgemmErrorRelease);
  const std::string_view message = wgemmErrorGetMessage(error);
  return testing::AssertionResult(wgemmErrorGetCode(error) == code &&
                                  message.find(text) != std::string_view::npos)
         << "code " << wgemmErrorGetCode(error) << ": " << message;
}

inline testing::AssertionResult ok(WGEMMError error) {
  return ends(error, WGEMMErrorCode_NoError, "");
}

inline testing::AssertionResult refused(WGEMMError error, std::string_view text) {
  return ends(error, WGEMMErrorCode_InvalidArgument, text);
}

/// Keeps alive what a test's structs point at.
class Arena {
 public:
  template <class T>
  T* keep(T value) {
    const auto kept = std::make_shared<T>(std::move(value));
    kept_.push_back(kept);
    return kept.get();
  }

  static WGEMMShape shape(const Shape& values) { return listOf<WGEMMShape>(values); }
  static WGEMMDims dims(const std::vector<WGEMMDim>& values) { return listOf<WGEMMDims>(values); }

  /// A negative size varies, up to its magnitude.
  WGEMMTensor* tensor(const Shape& sizes, WGEMMDType dtype = WGEMMDType_F32) {
    std::vector<WGEMMDim> values;
    for (const std::int64_t size : sizes)
      values.push_back(size < 0 ? WGEMMDim WGEMM_UP_TO(-size) : WGEMMDim WGEMM_FIXED(size));
    WGEMMTensor result = WGEMM_TENSOR_INIT;
    result.dtype = dtype;
    result.shape = dims(values);
    return keep(result);
  }

  WGEMMMatmul matmul(const Shape& a, const Shape& b) {
    WGEMMMatmul result = WGEMM_MATMUL_INIT;
    result.a = tensor(a);
    result.b = tensor(b);
    return result;
  }

 private:
  template <class List>
  static List listOf(const auto& values) {
    List list{values.size(), {}};
    std::ranges::copy(values, list.values);
    return list;
  }

  std::vector<std::shared_ptr<void>> kept_;
};

/// A C context on the shared device, and [[1, 2], [3, 4]] to be squared.
class CApi : public testing::Test, protected Arena {
 protected:
  CApi() {
    EXPECT_TRUE(ok(wgemmCreateContext(gpu.instance, gpu.device, nullptr, &context)));
    EXPECT_TRUE(ok(wgemmContextCompile(context, &problem.problem, nullptr, &op)));
  }

  ~CApi() override {
    wgemmContextRelease(context);
    wgemmOpRelease(op);
    wgemmBoundOpRelease(bound);
  }

  WGEMMError bind(WGEMMOp which) {
    wgemmBoundOpRelease(bound);
    return wgemmOpBind(which, operands.size(), operands.data(), &bound);
  }

  std::vector<float> run(std::int64_t count = 4) const {
    gpu.submit(
        [&](WGPUComputePassEncoder pass) { EXPECT_TRUE(ok(wgemmBoundOpEncode(bound, pass))); });
    return readFloats(gpu, square.out, count);
  }

  /// Puts another problem in the place of `op`.
  WGEMMError compile(const WGEMMProblem& other, const WGEMMOptions* options = nullptr) {
    wgemmOpRelease(op);
    return wgemmContextCompile(context, &other, options, &op);
  }

  const Square square{sharedContext()};
  const gpu::Gpu& gpu = square.gpu;
  WGEMMMatmul problem = matmul({2, 2}, {2, 2});
  std::vector<WGEMMOperand> operands{WGEMM_OPERAND_INIT(WGEMMSlot_A, square.x),
                                     WGEMM_OPERAND_INIT(WGEMMSlot_B, square.x),
                                     WGEMM_OPERAND_INIT(WGEMMSlot_Out, square.out)};
  WGEMMContext context = nullptr;
  WGEMMOp op = nullptr;
  WGEMMBoundOp bound = nullptr;
};

}  // namespace wgemm::test

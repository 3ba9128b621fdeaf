// A wrong call of the C API gets an error that names its argument, and no exception gets out.
#include "runtime/adapters.h"
#include "support.h"

namespace wgemm::test {
namespace {

using CErrors = CApi;

/// Makes the call once for each of its pointers, with that one null.
template <class... Parameters>
void expectNullsRefused(WGEMMError (*function)(Parameters...),
                        std::type_identity_t<Parameters>... arguments) {
  const auto nullify = [&]<class T>(T& argument) {
    if constexpr (std::is_pointer_v<T>) {
      if (argument == nullptr) return;
      const T valid = std::exchange(argument, nullptr);
      EXPECT_TRUE(refused(function(arguments...), " is null")) << __PRETTY_FUNCTION__;
      argument = valid;
    }
  };
  (nullify(arguments), ...);
}

TEST_F(CErrors, EveryNullIsRefused) {
  ASSERT_TRUE(ok(wgemmOpBindResizable(op, 3, operands.data(), &bound)));
  WGEMMPendingOp pending = nullptr;
  ASSERT_TRUE(ok(wgemmContextCompileAsync(context, &problem.problem, nullptr, &pending)));
  std::array<WGEMMHostOperand, 2> host{
      {WGEMM_HOST_OPERAND_INIT(WGEMMSlot_A, Square::values.data(), 16),
       WGEMM_HOST_OPERAND_INIT(WGEMMSlot_B, Square::values.data(), 16)}};
  host[0].shape = host[1].shape = shape({2, 2});
  WGEMMHostResult result = nullptr;
  const WGEMMProblem* p = &problem.problem;
  ASSERT_TRUE(ok(wgemmContextRun(context, p, nullptr, 2, host.data(), &result)));
  const auto place = [&]<class T>(T value) { return keep(value); };
  WGEMMResultInfo* info = keep<WGEMMResultInfo>(WGEMM_RESULT_INFO_INIT);

  expectNullsRefused(wgemmCreateContext, gpu.instance, gpu.device, nullptr, place(WGEMMContext{}));
  expectNullsRefused(wgemmOpenContext, nullptr, place(WGEMMContext{}));
  expectNullsRefused(wgemmGetRecommendedRequest, gpu::openDevice({}).adapter, place(std::size_t{1}),
                     place(WGPUFeatureName{}), place(WGPULimits{}));
  expectNullsRefused(wgemmContextGetInstance, context, place(WGPUInstance{}));
  expectNullsRefused(wgemmContextGetDevice, context, place(WGPUDevice{}));
  expectNullsRefused(wgemmContextSetWarningCallback, context, nullptr, nullptr);
  expectNullsRefused(wgemmContextCompile, context, p, nullptr, place(WGEMMOp{}));
  expectNullsRefused(wgemmContextCompileAsync, context, p, nullptr, place(WGEMMPendingOp{}));
  expectNullsRefused(wgemmPendingOpIsReady, pending, place(WGEMMBool{}));
  expectNullsRefused(wgemmPendingOpGet, pending, place(WGEMMOp{}));
  expectNullsRefused(wgemmOpIsReady, op, place(WGEMMBool{}));
  expectNullsRefused(wgemmOpWait, op);
  expectNullsRefused(wgemmOpGetOutput, op, 0, nullptr, place(WGEMMDType{}), place(WGEMMShape{}),
                     place(std::int64_t{}));
  expectNullsRefused(wgemmOpGetScratchBytes, op, 3, operands.data(), place(std::int64_t{}));
  expectNullsRefused(wgemmOpBind, op, 3, operands.data(), place(WGEMMBoundOp{}));
  expectNullsRefused(wgemmOpBindResizable, op, 3, operands.data(), place(WGEMMBoundOp{}));
  expectNullsRefused(wgemmBoundOpResize, bound, 1, keep<WGEMMSize>(WGEMM_SIZE_INIT(WGEMMSlot_A)));
  expectNullsRefused(wgemmBoundOpGetInfo, bound, info);
  expectNullsRefused(wgemmBoundOpGetDispatchCount, bound, place(std::size_t{}));
  gpu.submit([&](WGPUComputePassEncoder pass) {
    expectNullsRefused(wgemmOpPack, op, pass, &operands[1], place(WGEMMPackedWeights{}));
    expectNullsRefused(wgemmBoundOpEncode, bound, pass);
    expectNullsRefused(wgemmBoundOpEncodeDispatch, bound, pass, 0);
  });
  expectNullsRefused(wgemmContextRun, context, p, nullptr, 2, host.data(),
                     place(WGEMMHostResult{}));
  expectNullsRefused(wgemmHostResultGetInfo, result, info);
  expectNullsRefused(wgemmHostResultGetData, result, keep<const void*>({}), place(std::size_t{}));
  expectNullsRefused(wgemmContextAddTuning, context, "{}", 2, nullptr);
  expectNullsRefused(wgemmContextGetTuning, context, keep<char*>({}));
  expectNullsRefused(wgemmContextTune, context, p, nullptr);
  expectNullsRefused(wgemmContextCalibrate, context, nullptr);
  expectNullsRefused(wgemmContextGetCalibration, context, place(WGEMMBool{}), nullptr);

  wgemmHostResultRelease(result);
  wgemmPendingOpRelease(pending);
  host[1].data = nullptr;
  EXPECT_TRUE(refused(wgemmContextRun(context, p, nullptr, 2, host.data(), &result),
                      "operands[1].data is null, but its count is 16"));
}

TEST_F(CErrors, AMalformedProblemNamesItsField) {
  const auto refusal = [&](const auto& spoil, std::string_view text) {
    WGEMMTensor* a = tensor({2, 2});
    WGEMMMatmul spoilt = problem;
    spoilt.a = a;
    spoil(spoilt, *a);
    EXPECT_TRUE(refused(compile(spoilt.problem), text));
    EXPECT_EQ(op, nullptr);
  };
  refusal([](auto& p, auto&) { p = {}; }, "problem.operation is 0");
  refusal([](auto& p, auto&) { p.problem.structSize += 8; }, "problem.structSize is");
  refusal([](auto& p, auto&) { p.problem.operation = WGEMMOperation_Conv2d; }, "structSize");
  refusal([](auto& p, auto&) { p.b = nullptr; }, "b is null");
  refusal([](auto& p, auto&) { p.precision = 32; }, "precision is 0x20");
  refusal([](auto& p, auto&) { p.gated = WGEMMGating_Force32; }, "gated is 2147483647");
  refusal([&](auto& p, auto&) { p.epilogue = keep(WGEMMEpilogue{}); }, "epilogue.structSize is 0");
  refusal([](auto&, auto& a) { a.dtype = static_cast<WGEMMDType>(7); }, "a.dtype is 7");
  refusal([](auto&, auto& a) { a.shape.count = SIZE_MAX; }, "expected at most 32");
  refusal([&](auto&,
              auto& a) { a.shape = dims({WGEMM_FIXED(2), {static_cast<WGEMMDimKind>(4), 2, 1}}); },
          "a.shape[1].kind is 4");
  refusal([&](auto&, auto& a) { a.shape = dims({WGEMM_FIXED(2), WGEMM_FIXED(3)}); }, "[2, 3]");
}

TEST_F(CErrors, AConvolutionsListsMustSuitIt) {
  WGEMMConv conv = WGEMM_CONV2D_INIT;
  conv.a = conv.b = tensor({1, 1, 2, 2});
  conv.pads = shape({1, 1});
  EXPECT_TRUE(refused(compile(conv.problem), "pads has 2 values; expected 4"));
  conv.outputPadding = std::exchange(conv.pads, {});
  EXPECT_TRUE(refused(compile(conv.problem), "outputPadding"));
}

TEST_F(CErrors, AMalformedOperandNamesItsPlace) {
  operands[2].slot = WGEMMSlot_A;
  EXPECT_TRUE(refused(bind(op), "operands[2] is a second a"));
  for (const int slot : {0, 9, 25}) {
    operands[2].slot = static_cast<WGEMMSlot>(slot);
    EXPECT_TRUE(refused(bind(op), fmt::format("operands[2].slot is {}", slot)));
  }
  operands[1].structSize = 0;
  EXPECT_TRUE(refused(bind(op), "operands[1].structSize is 0"));
  EXPECT_TRUE(refused(wgemmOpBind(op, 1000, operands.data(), &bound), "has 1000 items"));
}

TEST_F(CErrors, AHandleOfAnotherKindIsRefused) {
  const auto wrong = reinterpret_cast<WGEMMOp>(context);
  EXPECT_TRUE(refused(bind(wrong), "op is not a WGEMMOp"));
  wgemmOpRelease(wrong);
  EXPECT_TRUE(refused(reinterpret_cast<WGEMMError>(context), "not a WGEMMError"));
  ASSERT_TRUE(ok(compile(problem.problem)));
  ASSERT_TRUE(ok(bind(op)));
  EXPECT_TRUE(refused(wgemmBoundOpResize(bound, 0, nullptr), "wgemmOpBindResizable"));
}

TEST_F(CErrors, WhatIsDestroyedIsRefused) {
  ASSERT_TRUE(ok(bind(op)));
  wgemmBoundOpDestroy(bound);
  gpu.submit(
      [&](auto pass) { EXPECT_TRUE(refused(wgemmBoundOpEncode(bound, pass), "destroyed")); });
  wgemmOpDestroy(op);
  EXPECT_TRUE(refused(bind(op), "destroyed"));
  wgemmContextDestroy(context);
  EXPECT_TRUE(refused(compile(problem.problem), "destroyed"));
}

TEST_F(CErrors, ThePlannersErrorsKeepTheirCodeAndLabel) {
  WGEMMOptions options = WGEMM_OPTIONS_INIT;
  options.kernel = "depthwise";
  options.label = "lm_head";
  EXPECT_TRUE(ends(compile(problem.problem, &options), WGEMMErrorCode_NotApplicable, "lm_head: "));
}

TEST_F(CErrors, AMalformedArgumentHasTheLabelOnce) {
  WGEMMOptions options = WGEMM_OPTIONS_INIT;
  options.label = "up";
  const auto begins = [](WGEMMError error, const std::string& text) {
    EXPECT_THAT(wgemmErrorGetMessage(error), testing::StartsWith("up: " + text));
    wgemmErrorRelease(error);
  };
  WGEMMMatmul spoilt = problem;
  spoilt.precision = 32;
  WGEMMPendingOp pending = nullptr;
  WGEMMHostResult result = nullptr;
  begins(compile(spoilt.problem, &options), "precision");
  begins(wgemmContextCompileAsync(context, &spoilt.problem, &options, &pending), "precision");
  begins(wgemmContextRun(context, &spoilt.problem, &options, 0, nullptr, &result), "precision");
  begins(wgemmContextRun(context, &problem.problem, &options, 1, nullptr, &result), "operands");
  options.typicalSizeCount = 1;
  begins(compile(problem.problem, &options), "options.typicalSizes");
  options.typicalSizeCount = 0;

  ASSERT_TRUE(ok(compile(problem.problem, &options)));
  WGEMMPackedWeights weights = nullptr;
  WGEMMSize size = WGEMM_SIZE_INIT(WGEMMSlot_A);
  size.shape = shape({3, 3});
  WGEMMDType dtype{};
  WGEMMShape outShape{};
  std::int64_t bytes = 0;
  begins(wgemmOpPack(op, nullptr, operands.data(), &weights), "b.slot");
  begins(wgemmOpPack(op, nullptr, &operands[1], &weights), "pass is null");
  begins(wgemmOpGetOutput(op, 1, &size, &dtype, &outShape, &bytes), "a.shape");
  begins(wgemmOpGetScratchBytes(op, 1, nullptr, &bytes), "operands is null");
  begins(wgemmOpBind(op, 1, nullptr, &bound), "operands is null");
  begins(wgemmOpBind(op, 0, nullptr, &bound), "a.buffer");
  begins(wgemmOpBindResizable(op, 1, nullptr, &bound), "operands is null");
  ASSERT_TRUE(ok(bind(op)));
  begins(wgemmBoundOpResize(bound, 0, nullptr), "bound is from wgemmOpBind");
  wgemmBoundOpRelease(bound);
  ASSERT_TRUE(ok(wgemmOpBindResizable(op, operands.size(), operands.data(), &bound)));
  begins(wgemmBoundOpResize(bound, 1, nullptr), "sizes is null");
  begins(wgemmBoundOpResize(bound, 1, &size), "a.shape");
}

TEST_F(CErrors, ResizeRefusesASlotThatTheProblemLacks) {
  ASSERT_TRUE(ok(wgemmOpBindResizable(op, operands.size(), operands.data(), &bound)));
  WGEMMSize size = WGEMM_SIZE_INIT(WGEMMSlot_Q);
  size.shape = shape({2, 2});
  EXPECT_TRUE(refused(wgemmBoundOpResize(bound, 1, &size), "q is given sizes; expected none"));
  EXPECT_EQ(run(), Square::expected);
  EXPECT_TRUE(ok(wgemmBoundOpResize(bound, 0, nullptr)));
}

TEST_F(CErrors, NoExceptionGetsOut) {
  WGEMMEpilogue epilogue = WGEMM_EPILOGUE_INIT;
  epilogue.slope = 0.5;
  problem.epilogue = &epilogue;
  const auto whenWarned = [&](WGEMMWarningCallback callback) {
    EXPECT_TRUE(ok(wgemmContextSetWarningCallback(context, callback, nullptr)));
    return compile(problem.problem);
  };
  EXPECT_TRUE(ends(whenWarned([](auto...) { throw 1; }), WGEMMErrorCode_Internal, "unknown"));
  EXPECT_TRUE(ends(whenWarned([](auto...) { throw std::length_error("too long"); }),
                   WGEMMErrorCode_Internal, "too long"));
  EXPECT_TRUE(ends(whenWarned([](auto...) { throw std::bad_alloc(); }), WGEMMErrorCode_OutOfMemory,
                   "out of memory"));
}

TEST_F(CErrors, ALostDeviceIsReportedAndTheTableIsKept) {
  wgemmContextRelease(context);
  ASSERT_TRUE(ok(wgemmOpenContext(nullptr, &context)));
  const std::string table = toJson(
      TuningTable{.calibrations = {{"another", "dawn", 8, 1e12, 0, 2e11, 3e-6, 65536, 128, 1.5}}});
  ASSERT_TRUE(ok(wgemmContextAddTuning(context, table.data(), table.size(), nullptr)));
  WGPUDevice device = nullptr;
  ASSERT_TRUE(ok(wgemmContextGetDevice(context, &device)));
  wgpuDeviceDestroy(device);

  constexpr auto kLost = WGEMMErrorCode_DeviceLost;
  EXPECT_TRUE(ends(compile(problem.problem), kLost, "lost"));
  EXPECT_TRUE(ends(wgemmContextTune(context, &problem.problem, nullptr), kLost, "lost"));
  EXPECT_TRUE(ends(wgemmContextCalibrate(context, nullptr), kLost, "lost"));
  char* json = nullptr;
  ASSERT_TRUE(ok(wgemmContextGetTuning(context, &json)));
  EXPECT_EQ(json, table);
  wgemmFreeString(json);
}

}  // namespace
}  // namespace wgemm::test

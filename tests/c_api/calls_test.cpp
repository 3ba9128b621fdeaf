// The C API's calls, used as they are meant to be.
#include "runtime/adapters.h"
#include "support.h"

namespace wgemm::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::span<const std::int64_t> shapeIn(const WGEMMResultInfo& info) {
  return {info.shape.values, info.shape.count};
}

TEST_F(CApi, BindsAndEncodes) {
  ASSERT_TRUE(ok(bind(op)));
  EXPECT_EQ(run(), Square::expected);
}

TEST_F(CApi, HandlesOutliveWhatMadeThem) {
  ASSERT_TRUE(ok(bind(op)));
  wgemmBoundOpAddRef(bound);
  wgemmBoundOpRelease(bound);
  wgemmOpRelease(std::exchange(op, nullptr));
  wgemmContextRelease(std::exchange(context, nullptr));
  EXPECT_EQ(run(), Square::expected);
}

TEST_F(CApi, PacksResizesAndKeepsItsSizesAfterAnError) {
  problem = matmul({-2, 2}, {2, 2});
  problem.constantB = 1;
  ASSERT_TRUE(ok(compile(problem.problem)));
  gpu.submit([&](WGPUComputePassEncoder pass) {
    EXPECT_TRUE(refused(wgemmOpPack(op, pass, &operands[0], &operands[1].packedWeights), "slot"));
    EXPECT_TRUE(ok(wgemmOpPack(op, pass, &operands[1], &operands[1].packedWeights)));
  });
  operands[0].shape = shape({1, 2});
  EXPECT_TRUE(refused(bind(op), "operands[1] has a buffer and packedWeights"));
  operands[1].buffer = nullptr;
  std::swap(operands[1].slot, operands[2].slot);
  EXPECT_TRUE(refused(bind(op), "expected them only in b"));
  std::swap(operands[1].slot, operands[2].slot);
  ASSERT_TRUE(ok(wgemmOpBindResizable(op, operands.size(), operands.data(), &bound)));
  wgemmPackedWeightsRelease(operands[1].packedWeights);
  EXPECT_THAT(run(), ElementsAre(7, 10, 0, 0));

  WGEMMSize size = WGEMM_SIZE_INIT(WGEMMSlot_A);
  size.shape = shape({2, 2});
  ASSERT_TRUE(ok(wgemmBoundOpResize(bound, 1, &size)));
  size.shape = shape({3, 2});
  EXPECT_TRUE(refused(wgemmBoundOpResize(bound, 1, &size), "a.shape"));
  EXPECT_EQ(run(), Square::expected);

  WGEMMResultInfo info = WGEMM_RESULT_INFO_INIT;
  ASSERT_TRUE(ok(wgemmBoundOpGetInfo(bound, &info)));
  EXPECT_THAT(shapeIn(info), ElementsAre(2, 2));
  EXPECT_EQ(info.dtype, WGEMMDType_F32);
}

TEST_F(CApi, TellsTheOutputBeforeThereIsABuffer) {
  WGEMMConv conv = WGEMM_CONV1D_INIT;
  conv.a = tensor({1, 2, -100}, WGEMMDType_F16);
  conv.b = tensor({4, 2, 3}, WGEMMDType_F16);
  ASSERT_TRUE(ok(compile(conv.problem)));
  WGEMMSize size = WGEMM_SIZE_INIT(WGEMMSlot_A);
  size.shape = shape({1, 2, 10});
  WGEMMResultInfo info = WGEMM_RESULT_INFO_INIT;
  std::int64_t bytes = 0;
  ASSERT_TRUE(ok(wgemmOpGetOutput(op, 1, &size, &info.dtype, &info.shape, &bytes)));
  EXPECT_THAT(shapeIn(info), ElementsAre(1, 4, 8));
  EXPECT_EQ(info.dtype, WGEMMDType_F16);
  EXPECT_EQ(bytes, 64);
}

TEST_F(CApi, TakesOffsetsStridesAndParts) {
  // The offset and the stride pick [2, 4], and each row of b has a buffer of its own.
  problem = matmul({1, 2}, {2, 2});
  WGEMMTensor* a = tensor({1, 2});
  a->strides = dims({WGEMM_FIXED(4), WGEMM_UP_TO(2)});
  a->alignment = 4;
  problem.a = a;
  problem.transB = 1;
  problem.rowsPerBuffer = 1;
  ASSERT_TRUE(ok(compile(problem.problem)));
  const gpu::Buffer first = upload(gpu, {1, 10}), second = upload(gpu, {100, 1000});
  const std::array<WGEMMBufferPart, 2> parts{{{first, 0, -1}, {second, 0, 8}}};
  operands[0].offset = 4;
  operands[0].strides = shape({4, 2});
  operands[1].buffer = nullptr;
  operands[1].partCount = parts.size();
  operands[1].parts = parts.data();
  ASSERT_TRUE(ok(bind(op)));
  EXPECT_THAT(run(2), ElementsAre(42, 4200));
  operands[0].size = 8;
  EXPECT_TRUE(refused(bind(op), "a"));
}

TEST_F(CApi, EncodesOneDispatchAtATimeInTheCallersScratch) {
  const gpu::Buffer ones = upload(gpu, std::vector<float>(512, 1));
  problem = matmul({2, 256}, {256, 2});
  WGEMMOptions options = WGEMM_OPTIONS_INIT;
  options.kernel = "tiled:split=2";
  ASSERT_TRUE(ok(compile(problem.problem, &options)));
  std::int64_t bytes = 0;
  ASSERT_TRUE(ok(wgemmOpGetScratchBytes(op, 0, nullptr, &bytes)));
  ASSERT_GT(bytes, 0);
  const gpu::Buffer scratch = gpu.createBuffer(bytes);
  operands[0].buffer = operands[1].buffer = ones;
  operands.push_back(WGEMM_OPERAND_INIT(WGEMMSlot_Scratch, scratch));
  ASSERT_TRUE(ok(bind(op)));

  std::size_t count = 0;
  ASSERT_TRUE(ok(wgemmBoundOpGetDispatchCount(bound, &count)));
  ASSERT_EQ(count, 2U);
  for (std::size_t i = 0; i < count; ++i) {
    gpu.submit([&](auto pass) { EXPECT_TRUE(ok(wgemmBoundOpEncodeDispatch(bound, pass, i))); });
    EXPECT_EQ(readFloats(gpu, square.out, 4), std::vector<float>(4, i == 0 ? 0 : 256));
  }
}

TEST_F(CApi, CompilesInTheBackground) {
  WGEMMOptions options = WGEMM_OPTIONS_INIT;
  options.kernel = "naive";
  options.lazy = 1;
  WGEMMPendingOp pending = nullptr;
  ASSERT_TRUE(ok(wgemmContextCompileAsync(context, &problem.problem, &options, &pending)));
  WGEMMBool ready = 0;
  while (!ready) ASSERT_TRUE(ok(wgemmPendingOpIsReady(pending, &ready)));
  wgemmOpRelease(op);
  ASSERT_TRUE(ok(wgemmPendingOpGet(pending, &op)));
  wgemmPendingOpRelease(pending);
  ASSERT_TRUE(ok(wgemmOpWait(op)));
  ASSERT_TRUE(ok(wgemmOpIsReady(op, &ready)));
  EXPECT_TRUE(ready);

  ASSERT_TRUE(ok(bind(op)));
  EXPECT_EQ(run(), Square::expected);
  WGEMMResultInfo info = WGEMM_RESULT_INFO_INIT;
  ASSERT_TRUE(ok(wgemmBoundOpGetInfo(bound, &info)));
  EXPECT_THAT(info.kernel, StartsWith("naive"));
}

TEST_F(CApi, RunsEveryOperationOnHostMemory) {
  const auto compute = [&](const WGEMMProblem& settings, const std::vector<WGEMMSlot>& slots,
                           const Shape& sizes) {
    std::vector<WGEMMHostOperand> inputs;
    for (const WGEMMSlot slot : slots) {
      inputs.push_back(WGEMM_HOST_OPERAND_INIT(slot, Square::values.data(), 16));
      inputs.back().shape = shape(sizes);
    }
    WGEMMHostResult result = nullptr;
    EXPECT_TRUE(
        ok(wgemmContextRun(context, &settings, nullptr, inputs.size(), inputs.data(), &result)));
    const void* data = nullptr;
    std::size_t bytes = 0;
    EXPECT_TRUE(ok(wgemmHostResultGetData(result, &data, &bytes)));
    WGEMMResultInfo info = WGEMM_RESULT_INFO_INIT;
    EXPECT_TRUE(ok(wgemmHostResultGetInfo(result, &info)));
    EXPECT_EQ(info.shape.count, sizes.size());
    const auto* first = static_cast<const float*>(data);
    std::vector values(first, first + bytes / sizeof(float));
    wgemmHostResultRelease(result);
    return values;
  };
  const std::vector ab{WGEMMSlot_A, WGEMMSlot_B};
  EXPECT_EQ(compute(keep<WGEMMMatmul>(WGEMM_MATMUL_INIT)->problem, ab, {2, 2}), Square::expected);
  EXPECT_THAT(compute(keep<WGEMMConv>(WGEMM_CONV1D_INIT)->problem, ab, {1, 1, 4}), ElementsAre(30));
  EXPECT_THAT(compute(keep<WGEMMConv>(WGEMM_CONV2D_INIT)->problem, ab, {2, 1, 1, 2}),
              ElementsAre(5, 11, 11, 25));
  EXPECT_THAT(compute(keep<WGEMMConv>(WGEMM_CONV_TRANSPOSE_INIT)->problem, ab, {1, 1, 4}),
              ElementsAre(1, 4, 10, 20, 25, 24, 16));

  WGEMMAttention attention = WGEMM_ATTENTION_INIT;
  attention.causal = 1;
  attention.scale = keep(0.0F);
  EXPECT_THAT(compute(attention.problem, {WGEMMSlot_Q, WGEMMSlot_K, WGEMMSlot_V}, {1, 1, 2, 2}),
              ElementsAre(1, 2, 2, 3));
}

TEST_F(CApi, TellsOfASettingWithNoEffect) {
  std::vector<std::string> warnings;
  const WGEMMWarningCallback note = [](const char* message, void* to) {
    static_cast<std::vector<std::string>*>(to)->emplace_back(message);
  };
  WGEMMEpilogue epilogue = WGEMM_EPILOGUE_INIT;
  epilogue.slope = 0.5;
  problem.epilogue = &epilogue;
  for (const WGEMMWarningCallback callback : {note, WGEMMWarningCallback{}}) {
    ASSERT_TRUE(ok(wgemmContextSetWarningCallback(context, callback, &warnings)));
    ASSERT_TRUE(ok(compile(problem.problem)));
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("slope")));
}

TEST_F(CApi, TunesUntilItIsToldToStopAndHandsOnItsTable) {
  int trials = 0;
  WGEMMTuneOptions options = WGEMM_TUNE_OPTIONS_INIT;
  options.seconds = 600;
  options.userdata = &trials;
  options.onTrial = [](const char* kernel, double seconds, double, void* count) -> WGEMMBool {
    EXPECT_TRUE(*kernel != '\0' && seconds > 0);
    return ++*static_cast<int*>(count) < 2;
  };
  ASSERT_TRUE(ok(wgemmContextTune(context, &problem.problem, &options)));
  EXPECT_GE(trials, 2);
  EXPECT_LE(trials, 4);  // A close race is still run again.

  char* json = nullptr;
  ASSERT_TRUE(ok(wgemmContextGetTuning(context, &json)));
  const std::string stored = json;
  wgemmFreeString(json);
  EXPECT_EQ(TuningTable::parse(stored).entries.size(), 1U);

  EXPECT_TRUE(refused(wgemmContextAddTuning(context, stored.data(), 20, "cut.json"), "cut.json"));
  ASSERT_TRUE(ok(wgemmContextGetTuning(context, &json)));
  EXPECT_EQ(json, stored);
  wgemmFreeString(json);
}

TEST_F(CApi, FindsTheCalibrationThatItWasGiven) {
  WGEMMBool found = 1;
  ASSERT_TRUE(ok(wgemmContextGetCalibration(context, &found, nullptr)));
  EXPECT_FALSE(found);

  // Tuning tells the key of this device.
  WGEMMTuneOptions options = WGEMM_TUNE_OPTIONS_INIT;
  options.onTrial = [](auto...) -> WGEMMBool { return 0; };
  ASSERT_TRUE(ok(wgemmContextTune(context, &problem.problem, &options)));
  char* json = nullptr;
  ASSERT_TRUE(ok(wgemmContextGetTuning(context, &json)));
  const TuningEntry key = TuningTable::parse(json).entries.at(0);
  wgemmFreeString(json);

  const std::string table =
      toJson(TuningTable{.calibrations = {{key.adapter, key.implementation, 8, 1e12, 4e12, 2e11,
                                           3e-6, 65536, 128, 1.5}}});
  ASSERT_TRUE(ok(wgemmContextAddTuning(context, table.data(), table.size(), nullptr)));
  WGEMMCalibration c = WGEMM_CALIBRATION_INIT;
  ASSERT_TRUE(ok(wgemmContextGetCalibration(context, &found, &c)));
  EXPECT_TRUE(found);
  EXPECT_THAT(c, testing::FieldsAre(sizeof c, 8, 1e12, 4e12, 2e11, 3e-6, 65536, 128, 1.5));
}

TEST_F(CApi, Calibrates) {
  WGEMMCalibration measured = WGEMM_CALIBRATION_INIT, kept = WGEMM_CALIBRATION_INIT;
  ASSERT_TRUE(ok(wgemmContextCalibrate(context, &measured)));
  WGEMMBool found = 0;
  ASSERT_TRUE(ok(wgemmContextGetCalibration(context, &found, &kept)));
  // Other tests may keep the CPU so busy that no figure is steady, and then none is kept.
  EXPECT_EQ(kept.flopsPerSecond, measured.flopsPerSecond);
  EXPECT_EQ(kept.spread, found ? measured.spread : 0);
  EXPECT_EQ(kept.spread >= 1, found != 0);
}

TEST(CContext, OpensADeviceOrSaysWhyNot) {
  WGEMMOpenOptions options = WGEMM_OPEN_OPTIONS_INIT;
  options.defaultLimits = 1;
  WGEMMContext context = nullptr;
  ASSERT_TRUE(ok(wgemmOpenContext(&options, &context)));
  WGPUDevice device = nullptr;
  ASSERT_TRUE(ok(wgemmContextGetDevice(context, &device)));
  EXPECT_FALSE(wgpuDeviceHasFeature(device, WGPUFeatureName_TimestampQuery));
  wgemmContextRelease(context);

  options.adapter = "abacus";
  EXPECT_TRUE(ends(wgemmOpenContext(&options, &context), WGEMMErrorCode_NoAdapter, "abacus"));
  EXPECT_EQ(context, nullptr);
}

TEST(CContext, RecommendsWhatCppDoes) {
  const gpu::OpenDevice opened = gpu::openDevice({});
  const DeviceRequest expected = recommendedRequest(opened.adapter);
  std::array<WGPUFeatureName, 16> features{};
  std::size_t count = features.size();
  WGPULimits limits{};
  ASSERT_TRUE(ok(wgemmGetRecommendedRequest(opened.adapter, &count, features.data(), &limits)));
  EXPECT_THAT(std::span(features).first(count), testing::ElementsAreArray(expected.features));
  EXPECT_EQ(limits.maxBufferSize, expected.limits.maxBufferSize);
  --count;
  EXPECT_TRUE(refused(wgemmGetRecommendedRequest(opened.adapter, &count, features.data(), &limits),
                      "features has room for"));
}

}  // namespace
}  // namespace wgemm::test

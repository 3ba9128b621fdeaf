// Each fault gives an error that names it, and leaves the caller's error handling as it was.
#include <atomic>

#include "devices.h"
#include "runtime/adapters.h"
#include "runtime/compiler.h"
#include "runtime/timing.h"

namespace wgemm::test {
namespace {

using Mode = gpu::Compilation::Mode;
constexpr auto kInvalid = ErrorCode::invalidArgument;

/// A caller's own device, at WebGPU's defaults, that counts the errors which reach its handler.
class Faults : public testing::Test {
 protected:
  Faults() {
    WGPUDeviceDescriptor descriptor{};
    descriptor.deviceLostCallbackInfo = gpu::callbackInfo<WGPUDeviceLostCallbackInfo>(
        [](auto, auto, auto, void*, void*) {}, nullptr);
    descriptor.uncapturedErrorCallbackInfo.userdata1 = &uncaptured;
    descriptor.uncapturedErrorCallbackInfo.callback = [](auto, auto, auto, void* count, void*) {
      ++*static_cast<std::atomic<int>*>(count);
    };
    device = gpu::requestDevice(instance, adapter, descriptor);
  }

  void TearDown() override { EXPECT_EQ(uncaptured, 0); }

  /// Pops one of the caller's scopes.
  [[nodiscard]] WGPUErrorType popScope() const {
    gpu::Reply<WGPUErrorType> reply;
    const WGPUFuture future = wgpuDevicePopErrorScope(
        device, gpu::callbackInfo<WGPUPopErrorScopeCallbackInfo>(
                    [](auto, WGPUErrorType type, WGPUStringView message, void* to, void*) {
                      gpu::Reply<WGPUErrorType>::deliver(to, type, message);
                    },
                    &reply));
    gpu::await(reply, instance, future);
    return reply.value;
  }

  void makeAMistake() const {
    WGPUBufferDescriptor descriptor{};
    descriptor.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_Storage;
    descriptor.size = 4;
    const gpu::Buffer invalid(wgpuDeviceCreateBuffer(device, &descriptor));
  }

  /// Compiles this source in place of the planner's, whatever the planner is told.
  [[nodiscard]] Result<gpu::Compiled> compileSource(const std::string& source, Mode mode) const {
    const Shader shader{"broken", source, {Access::readWrite}, "luck"};
    const auto compiler = std::make_shared<gpu::Compiler>(gpu::Gpu(instance, device), DeviceCaps{});
    const gpu::Wanted wanted = [&](const Planner&) { return std::span(&shader, 1); };
    return attempt(
        [&] { return gpu::Compilation(compiler, Square::problem, {}, wanted, mode).get(); });
  }

  std::atomic<int> uncaptured = 0;
  gpu::Instance instance = gpu::implementation::createInstance();
  gpu::Adapter adapter = gpu::implementation::enumerateAdapters(instance).at(0);
  gpu::Device device;
};

TEST_F(Faults, ALostDeviceFailsEveryCall) {
  const Context context(instance, device, adapter);
  const Op op = context.compile(Square::problem);
  const Square square(context);
  const BoundOp bound = op.bind(square.operands());
  const gpu::Record record = [&](WGPUComputePassEncoder pass) { bound.encode(pass); };
  const Operands<HostTensor> host{.a = Square::host, .b = Square::host};
  ASSERT_TRUE(context.tryRun(Matmul{}, host));
  square.gpu.submit(bound);
  wgpuDeviceDestroy(device);

  const auto lost = [](const auto& result) {
    return failsWith(result, ErrorCode::deviceLost, "the device is lost");
  };
  EXPECT_TRUE(lost(context.tryCompile(Square::problem)));
  EXPECT_TRUE(lost(context.tryCompile(Square::problem, {"naive"})));
  EXPECT_TRUE(lost(context.compileAsync(Square::problem, {"tiled"}).tryGet()));
  EXPECT_TRUE(lost(op.tryBind(square.operands())));
  EXPECT_TRUE(lost(context.tryRun(Matmul{}, host)));
  EXPECT_TRUE(lost(attempt([&] { return square.gpu.read(square.out, 16); })));
  EXPECT_TRUE(lost(attempt([&] { return gpu::time(square.gpu, record, 0); })));
  EXPECT_TRUE(lost(Context(instance, device).tryCompile(Square::problem)));
}

TEST_F(Faults, ADeviceLostWhileCompilingEndsTheWait) {
  const PendingOp pending = Context(instance, device).compileAsync(Square::problem, {"tiled"});
  const bool finishedFirst = pending.ready();
  wgpuDeviceDestroy(device);
  if (!finishedFirst) {
    EXPECT_TRUE(failsWith(pending.tryGet(), ErrorCode::deviceLost, "the device is lost"));
  }
  uncaptured = 0;  // wgpu-native's worker has no scope, so its report of the loss may land here.
}

TEST_F(Faults, AShaderThatDoesNotCompileIsAnError) {
  for (const Mode mode : {Mode::blocking, Mode::background}) {
    EXPECT_TRUE(failsWith(compileSource("fn main() { let x = nowhere; }", mode),
                          ErrorCode::compileFailed, "nowhere"));
  }
}

TEST_F(Faults, APipelineThatDoesNotLinkIsAnError) {
  const std::string source = "@compute @workgroup_size(1) fn other() {}";
  EXPECT_TRUE(failsWith(compileSource(source, Mode::blocking), ErrorCode::compileFailed, "main"));
  EXPECT_EQ(uncaptured, 0);
  EXPECT_TRUE(
      failsWith(compileSource(source, Mode::background), ErrorCode::compileFailed, "broken"));
  const bool hasWorker = Context(instance, device).caps().implementation == "wgpu-native";
  EXPECT_EQ(uncaptured.exchange(0), hasWorker ? 1 : 0);
}

TEST_F(Faults, TheNextFamilyRunsWhenAFeatureDoesNotCompile) {
  const DeviceCaps boastful{.vendor = "nvidia",
                            .subgroups = true,
                            .subgroupMinSize = 32,
                            .subgroupMaxSize = 32,
                            .subgroupMatrix = true,
                            .matrixConfigs = {{{DType::f32, DType::f32, 16, 16, 16}}}};
  const Matmul problem{.a = {.shape = {2048, 2048}}, .b = {.shape = {2048, 2048}}};
  ASSERT_THAT(Planner(problem, boastful).plan().run.kernel, testing::StartsWith("subgroup_matrix"));

  for (const Mode mode : {Mode::blocking, Mode::background}) {
    const auto compiler = std::make_shared<gpu::Compiler>(gpu::Gpu(instance, device), boastful);
    const auto compiled = gpu::Compilation(compiler, problem, {}, &Planner::shaders, mode).get();
    EXPECT_THAT(compiled.planner.plan().run.kernel, testing::StartsWith("tiled"));
    EXPECT_THAT(compiled.planner.explain(),
                testing::Contains(testing::AllOf(
                    testing::Field(&Verdict::kernel, testing::StartsWith("subgroup_matrix")),
                    testing::Field(&Verdict::reason, testing::HasSubstr("compile")))));

    // No problem could use the feature, so the next one does not try it.
    int plans = 0;
    const gpu::Wanted counted = [&](const Planner& planner) {
      ++plans;
      return std::span(planner.shaders());
    };
    gpu::Compilation(compiler, problem, {}, counted, mode).get();
    EXPECT_EQ(plans, 1);
  }
}

TEST_F(Faults, OneProblemsFailureLeavesItsKernelToOthers) {
  const Context& context = sharedContext();
  std::vector<Options> kernels{{"naive:tile=8x8,split=0"}, {"naive:tile=8x8,split=2"}};
  // All kernels that use subgroups fail together, if subgroups are to blame.
  if (context.caps().subgroups) kernels.push_back({"gemv:subgroups=1,split=0"});
  for (const Options& options : kernels) {
    for (const Mode mode : {Mode::blocking, Mode::background}) {
      const auto compiler = std::make_shared<gpu::Compiler>(gpu::Gpu(context), context.caps());
      Shader broken;
      const gpu::Wanted spoilt = [&](const Planner& planner) {
        broken = planner.shaders().back();
        broken.source += "const x = planted_fault;";
        return std::span(&broken, 1);
      };
      const auto compile = [&](const gpu::Wanted& wanted) {
        return attempt([&] {
          return gpu::Compilation(compiler, Square::problem, options, wanted, mode).get();
        });
      };
      EXPECT_TRUE(failsWith(compile(spoilt), ErrorCode::compileFailed, "planted_fault"));
      EXPECT_TRUE(compile(&Planner::shaders)) << options.kernel;
    }
  }
}

TEST_F(Faults, AnOperandOfOverAGibibyteCompiles) {
  DeviceCaps caps = Context(instance, device).caps();
  caps.limits.maxBufferSize = caps.limits.maxStorageBufferBindingSize = std::int64_t{1} << 31;
  const auto compiler = std::make_shared<gpu::Compiler>(gpu::Gpu(instance, device), caps);
  const Matmul vocabulary{.a = {DType::f16, {1, 4096}}, .b = {DType::f16, {4096, 151936}}};
  for (const Matmul& problem : {vocabulary, Square::problem}) {
    const auto compiled =
        gpu::Compilation(compiler, problem, {}, &Planner::shaders, Mode::blocking).get();
    EXPECT_THAT(compiled.failures, testing::IsEmpty());
  }
}

TEST_F(Faults, AWrongBufferIsNamed) {
  const Context context(instance, device);
  const Op op = context.compile(Square::problem);
  const Square square(context);
  const auto bindB = [&](const BufferView& b) {
    return op.tryBind({.a = {square.x}, .b = b, .out = {square.out}});
  };
  EXPECT_TRUE(failsWith(bindB({}), kInvalid, "b"));
  EXPECT_TRUE(failsWith(bindB({square.gpu.createBuffer(12)}), kInvalid, "12"));
  EXPECT_TRUE(failsWith(bindB({square.gpu.createBuffer(16, WGPUBufferUsage_CopyDst)}), kInvalid,
                        "STORAGE"));
  EXPECT_TRUE(failsWith(bindB({square.gpu.createBuffer(32), 4}), kInvalid, "offset"));
  EXPECT_TRUE(failsWith(bindB({square.out}), kInvalid, "out"));
  EXPECT_EQ(square.run(op), Square::expected);
}

// wgpu-native reports it when it is bound, and Dawn when it is submitted.
TEST_F(Faults, ADestroyedBufferIsAnError) {
  const Context context(instance, device);
  const Square square(context);
  const Op op = context.compile(Square::problem);
  wgpuBufferDestroy(square.x);
  EXPECT_THAT([&] { return square.run(op); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("destroyed")));
}

TEST_F(Faults, WhatNoBufferCouldHoldNamesTheLimit) {
  const std::vector<float> line(10000);
  EXPECT_TRUE(failsWith(
      Context(instance, device).tryRun(Matmul{}, {{line, {10000, 1}}, {line, {1, 10000}}}),
      ErrorCode::limitExceeded, "maxBufferSize"));
}

TEST_F(Faults, NullAndEmptyHandlesAreErrors) {
  EXPECT_TRUE(failsWith(Context::tryCreate(nullptr, device), kInvalid, "instance is null"));
  EXPECT_TRUE(failsWith(Context::tryCreate(instance, nullptr), kInvalid, "device is null"));
  EXPECT_TRUE(failsWith(Op().tryBind({}), kInvalid, "Op is empty"));
  EXPECT_TRUE(failsWith(PendingOp().tryGet(), kInvalid, "PendingOp is empty"));
  EXPECT_TRUE(failsWith(Context(instance, device).compile(Square::problem).tryPack(nullptr, {}),
                        kInvalid, "pass is null"));
}

TEST_F(Faults, TheCallersScopesCatchItsOwnErrorsAndNoOthers) {
  const Context context(instance, device);
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  makeAMistake();
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  EXPECT_FALSE(compileSource("not WGSL", Mode::blocking));
  EXPECT_EQ(context.matmul(Square::host, Square::host).floats(), Square::expected);
  EXPECT_EQ(popScope(), WGPUErrorType_NoError);
  EXPECT_EQ(popScope(), WGPUErrorType_Validation);

  makeAMistake();
  wgpuInstanceProcessEvents(instance);
  EXPECT_EQ(uncaptured.exchange(0), 1) << "a scope was left open";
}

TEST_F(Faults, CompilingInTheBackgroundDisturbsNoScope) {
  const Context context(instance, device);
  const PendingOp pending = context.compileAsync(Square::problem, {"tiled"});
  do {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    makeAMistake();
    ASSERT_EQ(popScope(), WGPUErrorType_Validation);
  } while (!pending.ready());
  EXPECT_EQ(Square(context).run(pending.get()), Square::expected);
}

}  // namespace
}  // namespace wgemm::test

// Faults that meet a lazy compile while its other kernels are still to come. The linker sends some
// of the runtime's calls through this file on their way to WebGPU.
#include <atomic>
#include <future>
#include <thread>

#include "../devices.h"
#include "support/fail.h"
#include "table/key.h"

namespace wgemm::test {
namespace {

struct Driver {
  const std::thread::id mainThread = std::this_thread::get_id();
  std::atomic<bool> holdsBackground = false;
  std::atomic<bool> hasRoomForShaders = true;
  /// Goes to the next scope that is popped, which is the runtime's for memory.
  std::atomic<bool> hasRunOut = false;
};

Driver& driver() {
  static Driver instance;
  return instance;
}

void releaseBackground() {
  driver().holdsBackground = false;
  driver().holdsBackground.notify_all();
}

/// A device of its own, with a tuning table that no fault may change.
class LazyCompile : public testing::Test {
 protected:
  LazyCompile() {
    Calibration calibration = calibrationKeyOf(context.caps());
    calibration.bytesPerSecond = 1e11;
    context.addTuning({.calibrations = {calibration}});
    table = toJson(context.tuning());
    driver().holdsBackground = true;
  }

  void TearDown() override {
    releaseBackground();
    driver().hasRoomForShaders = true;
    EXPECT_EQ(toJson(context.tuning()), table);
  }

  [[nodiscard]] Result<Op> tryCompile() const {
    return context.tryCompile(problem, {.kernel = "naive", .lazy = true, .label = "up"});
  }

  [[nodiscard]] std::vector<float> run(const Op& op) const {
    Operands<BufferView> operands = square.operands();
    operands.a.shape = operands.b.shape = {2, 2};
    square.gpu.submit(op.bind(operands));
    return readFloats(square.gpu, square.out, 4);
  }

  /// Its long sums get split-K, and so several shaders beside the first.
  const Matmul problem{.a = {.shape = {upTo(64), upTo(65536)}}, .b = {.shape = {upTo(65536), 2}}};
  const Context owner = Context::open({.defaultLimits = true});
  // Without the adapter it is taken for a GPU, whose kernel changes with the size.
  const Context context{owner.instance(), owner.device()};
  const Square square{context};
  std::string table;
};

TEST_F(LazyCompile, ALostDeviceFailsTheWait) {
  const Op op = tryCompile().value();
  ASSERT_FALSE(op.ready());
  wgpuDeviceDestroy(context.device());
  std::future<Result<Op>> waiting = std::async(std::launch::async, [&] { return op.tryWait(); });
  releaseBackground();
  EXPECT_TRUE(failsWith(waiting.get(), ErrorCode::deviceLost, "up: "));
  EXPECT_TRUE(op.ready());
  EXPECT_TRUE(failsWith(op.tryWait(), ErrorCode::deviceLost, "the device is lost"));
}

TEST_F(LazyCompile, ALackOfMemoryFailsTheWaitAndLeavesTheFirstKernel) {
  const Op op = tryCompile().value();
  ASSERT_FALSE(op.ready());
  releaseBackground();
  // Each look at the background meets the fault, if it opens a scope at all.
  do {
    driver().hasRunOut = true;
  } while (!op.ready());
  driver().hasRunOut = false;
  EXPECT_TRUE(failsWith(op.tryWait(), ErrorCode::outOfMemory, "up: "));
  EXPECT_EQ(run(op), Square::expected);
  EXPECT_EQ(run(tryCompile().value().tryWait().value()), Square::expected);
}

TEST_F(LazyCompile, ShadersThatFoundNoMemoryAreAllTriedAgain) {
  releaseBackground();
  const Op first = context.compile(problem, {.kernel = "naive", .maxShaders = 1});
  driver().hasRoomForShaders = false;
  const Result<Op> starved = attempt([&] { return tryCompile().value().tryWait().value(); });
  EXPECT_TRUE(failsWith(starved, ErrorCode::outOfMemory, "up: "));
  EXPECT_EQ(run(first), Square::expected);

  driver().hasRoomForShaders = true;
  const Op op = tryCompile().value().tryWait().value();
  EXPECT_GT(op.planner().shaders().size(), 2U);
  EXPECT_EQ(run(op), Square::expected);
}

}  // namespace
}  // namespace wgemm::test

using wgemm::test::driver;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

decltype(wgpuDeviceCreateComputePipeline) __real_wgpuDeviceCreateComputePipeline;
decltype(wgpuDeviceCreateShaderModule) __real_wgpuDeviceCreateShaderModule;
decltype(wgpuDevicePopErrorScope) __real_wgpuDevicePopErrorScope;

WGPUComputePipeline __wrap_wgpuDeviceCreateComputePipeline(
    WGPUDevice device, const WGPUComputePipelineDescriptor* descriptor) {
  if (std::this_thread::get_id() != driver().mainThread) driver().holdsBackground.wait(true);
  return __real_wgpuDeviceCreateComputePipeline(device, descriptor);
}

WGPUShaderModule __wrap_wgpuDeviceCreateShaderModule(WGPUDevice device,
                                                     const WGPUShaderModuleDescriptor* descriptor) {
  if (!driver().hasRoomForShaders) driver().hasRunOut = true;
  return __real_wgpuDeviceCreateShaderModule(device, descriptor);
}

WGPUFuture __wrap_wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo info) {
  if (driver().hasRunOut.exchange(false)) {
    info.callback(WGPUPopErrorScopeStatus_Success, WGPUErrorType_OutOfMemory, {}, info.userdata1,
                  info.userdata2);
    info.callback = [](auto, auto, auto, void*, void*) {};
  }
  return __real_wgpuDevicePopErrorScope(device, info);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

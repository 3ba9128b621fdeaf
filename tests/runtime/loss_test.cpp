// The calls of an engine's loop, on a device that is lost or has no memory left.
#include <new>

#include "devices.h"
#include "runtime/parameter_pool.h"
#include "table/key.h"

namespace {
thread_local std::size_t freeBytes = SIZE_MAX;
}  // namespace

// The runtime asks this for the memory that a software device is about to take. A limit on the
// process would not do, as the heap may have room left from other tests.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if (bytes > freeBytes) return nullptr;
  try {
    return ::operator new(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

namespace wgemm::test {
namespace {

/// A device of its own, with a tuning table that no fault may change.
class Engine : public testing::Test {
 protected:
  Engine() {
    Calibration calibration = calibrationKeyOf(context.caps());
    calibration.bytesPerSecond = 1e11;
    context.addTuning({.calibrations = {calibration}});
    table = toJson(context.tuning());
  }

  void TearDown() override { EXPECT_EQ(toJson(context.tuning()), table); }

  /// Gives the error of `pack`, or else the weights.
  [[nodiscard]] Result<PackedWeights> tryPack(const Op& op, WGPUBuffer b) const {
    const gpu::CommandEncoder encoder(wgpuDeviceCreateCommandEncoder(context.device(), nullptr));
    const gpu::ComputePassEncoder pass(wgpuCommandEncoderBeginComputePass(encoder, nullptr));
    return op.tryPack(pass, {b});
  }

  const Context context = Context::open({.defaultLimits = true});
  const Square square{context};
  std::string table;
};

TEST_F(Engine, ALostDeviceFailsEveryCall) {
  const Matmul varying{.a = {.shape = {upTo(2), 2}}, .b = {.shape = {2, 2}}};
  const Op op = context.compile(varying, {.kernel = "naive:split=0", .lazy = true});
  op.wait();
  Matmul constant = varying;
  constant.constantB = true;
  const Op packer = context.compile(constant, {"naive:split=0"});
  Operands<BufferView> operands = square.operands();
  operands.a.shape = {2, 2};
  const ResizableOp bound = op.bindResizable(operands);
  const gpu::CommandEncoder encoder(wgpuDeviceCreateCommandEncoder(context.device(), nullptr));
  const gpu::ComputePassEncoder pass(wgpuCommandEncoderBeginComputePass(encoder, nullptr));
  wgpuDeviceDestroy(context.device());

  const auto lost = [](const auto& result) {
    return failsWith(result, ErrorCode::deviceLost, "the device is lost");
  };
  EXPECT_TRUE(lost(op.tryBindResizable(operands)));
  EXPECT_TRUE(lost(bound.tryResize({.a = {.shape = {1, 2}}})));
  EXPECT_EQ(bound.outShape(), (Shape{2, 2}));
  EXPECT_TRUE(lost(packer.tryPack(pass, {square.x})));
  EXPECT_TRUE(lost(context.tryCompile(varying, {.lazy = true})));
  EXPECT_TRUE(lost(context.tryCompileAll({{varying, {"naive:split=0"}}})));
  EXPECT_TRUE(lost(context.tryCalibrate()));
  const HostTensor line{Square::values, {1, 1, 4}}, image{Square::values, {1, 1, 2, 2}};
  EXPECT_TRUE(lost(context.tryRun(Attention{}, {.q = image, .k = image, .v = image})));
  EXPECT_TRUE(lost(context.tryRun(Conv1d{}, {line, line})));
  EXPECT_TRUE(lost(context.tryRun(ConvTranspose{}, {image, image})));
}

template <class Call>
auto withLittleMemory(const Call& call, std::size_t bytes = 100 << 20) {
  freeBytes = bytes;
  auto result = call();
  freeBytes = SIZE_MAX;
  return result;
}

TEST_F(Engine, ALackOfMemoryFailsOnlyTheCallThatMeetsIt) {
  if (!square.gpu.usesHostMemory) GTEST_SKIP() << "a GPU has memory of its own";
  const auto full = [](const auto& result) {
    return failsWith(result, ErrorCode::outOfMemory, "out of memory");
  };
  const gpu::Buffer large = square.gpu.createBuffer(128 << 20);

  const Matmul wide{.a = {.shape = {1, 4096}}, .b = {.shape = {4096, 8000}}, .constantB = true};
  const Op packer = context.compile(wide, {"naive:split=0"});
  EXPECT_TRUE(full(withLittleMemory([&] { return tryPack(packer, large); })));

  const Matmul tall{.a = {.shape = {upTo(4'000'000), 2}}, .b = {.shape = {2, 2}}};
  const Op op = context.compile(tall, {"naive:split=2"});
  ASSERT_GT(op.scratchBytes(), 100 << 20);
  Operands<BufferView> operands = square.operands();
  operands.a.shape = {2, 2};
  EXPECT_TRUE(full(withLittleMemory([&] { return op.tryBindResizable(operands); })));

  square.gpu.submit(op.bindResizable(operands));
  EXPECT_EQ(readFloats(square.gpu, square.out, 4), Square::expected);
}

TEST_F(Engine, AResizeWithoutMemoryKeepsItsSizes) {
  if (!square.gpu.usesHostMemory) GTEST_SKIP() << "a GPU has memory of its own";
  // Only a new page of parameters takes memory, so the sizes fill the first.
  constexpr std::int64_t kPage = gpu::ParameterPool::kPageBytes / 256;
  const Tensor line{.shape = {upTo(kPage + 1)}};
  const Op op = context.compile(Matmul{line, line}, {.kernel = "naive:split=0", .label = "dot"});
  const gpu::Buffer ones = upload(square.gpu, std::vector<float>(kPage + 1, 1));
  const BufferView input{.buffer = ones, .shape = {1}};
  const ResizableOp bound = op.bindResizable({.a = input, .b = input, .out = {square.out}});
  const auto resize = [&](std::int64_t k) {
    return bound.tryResize({.a = {.shape = {k}}, .b = {.shape = {k}}});
  };
  const auto sum = [&] {
    square.gpu.submit(bound);
    return readFloats(square.gpu, square.out, 1).front();
  };
  for (std::int64_t k = 2; k <= kPage; ++k) ASSERT_TRUE(resize(k));

  EXPECT_TRUE(failsWith(withLittleMemory([&] { return resize(kPage + 1); }, 0),
                        ErrorCode::outOfMemory, "dot: cannot allocate"));
  EXPECT_EQ(sum(), kPage);
  ASSERT_TRUE(resize(kPage + 1));
  EXPECT_EQ(sum(), kPage + 1);
}

TEST_F(Engine, ACalibrationWithoutMemoryKeepsTheTable) {
  if (!square.gpu.usesHostMemory) GTEST_SKIP() << "a GPU has memory of its own";
  const Result<Calibration> result = withLittleMemory([&] { return context.tryCalibrate(); });
  // A busy CPU may end it before it has asked for the bandwidth's buffer, with no figure at all.
  EXPECT_TRUE(failsWith(result, ErrorCode::outOfMemory, "out of memory") ||
              (result && result.value().flopsPerSecond == 0));
}

}  // namespace
}  // namespace wgemm::test

// Compiling, binding and encoding, as an engine does.
#include <cmath>
#include <random>
#include <thread>

#include "devices.h"
#include "runtime/adapters.h"
#include "runtime/timing.h"

namespace wgemm::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Ops : public testing::Test {
 protected:
  [[nodiscard]] gpu::Buffer filled(std::size_t count, float value) const {
    return upload(gpu, std::vector<float>(count, value));
  }

  const Context& context = sharedContext();
  gpu::Gpu gpu{context};
  const Matmul anyRows{.a = {.shape = {upTo(4096), 64}}, .b = {.shape = {64, 64}}};
  const Matmul longK{.a = {.shape = {4, 4096}}, .b = {.shape = {4096, 64}}};
};

TEST_F(Ops, EveryMRunsFromTheShadersCompiledAhead) {
  const Op op = context.compileAsync(anyRows).get();
  EXPECT_LE(op.planner().shaders().size(), Planner::kMaxShaders);
  const std::size_t compiled = context.pipelineCount();
  const auto ones = filled(4096LL * 64, 1);
  for (std::int64_t m = 1; m <= 4096; m = m < 300 ? m + 1 : m + 949) {
    const auto out = gpu.createBuffer(m * 64 * 4);
    gpu.submit(op.bind({.a = {.buffer = ones, .shape = {m, 64}}, .b = {ones}, .out = {out}}));
    ASSERT_THAT(readFloats(gpu, out, m * 64), Each(64)) << "M = " << m;
  }
  EXPECT_EQ(context.pipelineCount(), compiled);
}

TEST_F(Ops, TwoBindingsShareASubmit) {
  const Op op = context.compile(anyRows);
  const auto ones = filled(64LL * 64, 1);
  const auto twos = filled(5LL * 64, 2);
  const auto first = gpu.createBuffer(5LL * 64 * 4);
  const auto second = gpu.createBuffer(5LL * 64 * 4);
  const auto three =
      op.bind({.a = {.buffer = ones, .shape = {3, 64}}, .b = {ones}, .out = {first}});
  const auto five =
      op.bind({.a = {.buffer = twos, .shape = {5, 64}}, .b = {ones}, .out = {second}});
  gpu.submit([&](WGPUComputePassEncoder pass) {
    three.encode(pass);
    five.encode(pass);
  });
  std::vector<float> expected(3LL * 64, 64);
  expected.resize(5LL * 64);
  EXPECT_EQ(readFloats(gpu, first, 5LL * 64), expected);
  EXPECT_THAT(readFloats(gpu, second, 5LL * 64), Each(128));
}

TEST_F(Ops, ABindingSeesNewContents) {
  const Square square(context);
  const BoundOp bound = context.compile(Square::problem).bind(square.operands());
  gpu.submit(bound);
  EXPECT_EQ(readFloats(gpu, square.out, 4), Square::expected);
  const std::vector<float> next{0, 1, 2, 0};
  gpu.write(square.x, std::as_bytes(std::span(next)));
  gpu.submit(bound);
  EXPECT_THAT(readFloats(gpu, square.out, 4), ElementsAre(2, 0, 0, 2));
}

TEST_F(Ops, SplitKGivesTheSameBitsOnEveryRun) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> exponent(-10, 10);
  std::vector<float> values(4096LL * 64);
  for (float& value : values) value = std::exp2(exponent(random)) * (random() % 2 ? 1.F : -1.F);
  const auto input = upload(gpu, values);
  const auto out = gpu.createBuffer(4LL * 64 * 4);

  std::vector<std::string> kernels{"tiled:split=8", "gemv:split=8"};
  if (context.caps().subgroupMatrix) kernels.emplace_back("subgroup_matrix:split=8");
  for (const std::string& kernel : kernels) {
    Matmul problem = longK;
    problem.precision.f16Inputs = kernel.starts_with("subgroup_matrix");
    const BoundOp bound =
        context.compile(problem, {kernel}).bind({.a = {input}, .b = {input}, .out = {out}});
    gpu.submit(bound);
    const HostArray first{DType::f32, {4, 64}, gpu.read(out, 4LL * 64 * 4)};
    const HostTensor a(std::span<const float>(values).first(4LL * 4096), {4, 4096});
    EXPECT_TRUE(verify(problem, {.a = a, .b = {values, {4096, 64}}, .out = first}).passed());
    for (int run = 1; run < 50; ++run) {
      gpu.submit(bound);
      ASSERT_TRUE(gpu.read(out, 4LL * 64 * 4) == first.data) << kernel << ", run " << run;
    }
  }
}

TEST_F(Ops, OperationsShareTheCallersScratch) {
  const Op op = context.compile(longK, {"tiled:split=8"});
  const std::int64_t bytes = op.scratchBytes();
  ASSERT_GT(bytes, 4);
  const auto ones = filled(4096LL * 64, 1);
  const auto twos = filled(4LL * 4096, 2);
  const auto out = gpu.createBuffer(2048);
  const auto scratch = filled(static_cast<std::size_t>(bytes + 256) / 4, NAN);
  const auto first = op.bind({.a = {ones}, .b = {ones}, .out = {out}, .scratch = {scratch, 256}});
  const auto second = op.bind({.a = {twos}, .b = {ones}, .out = {out, 1024}, .scratch = {scratch}});
  gpu.submit([&](WGPUComputePassEncoder pass) {
    first.encode(pass);
    second.encode(pass);
  });
  std::vector<float> expected(256, 4096);
  expected.resize(512, 8192);
  EXPECT_EQ(readFloats(gpu, out, 512), expected);
  EXPECT_FALSE(std::isnan(readFloats(gpu, scratch, 1)[0])) << "the scratch was not used";

  const auto small = gpu.createBuffer(bytes - 4);
  EXPECT_TRUE(failsWith(op.tryBind({.a = {ones}, .b = {ones}, .out = {out}, .scratch = {small}}),
                        ErrorCode::invalidArgument, "scratch"));
}

TEST_F(Ops, WeightsArePackedAndUsedInOnePassAndKeptForEveryM) {
  Matmul problem = anyRows;
  problem.constantB = true;
  const Op op = context.compile(problem);
  const auto ones = filled(64LL * 64, 1);
  const auto source = filled(64LL * 64, 3);
  const auto out = gpu.createBuffer(64LL * 64 * 4);
  PackedWeights weights;
  const auto bindRows = [&](std::int64_t m, const BufferView& b) {
    return op.tryBind({.a = {.buffer = ones, .shape = {m, 64}}, .b = b, .out = {out}});
  };
  gpu.submit([&](WGPUComputePassEncoder pass) {
    weights = op.pack(pass, {source});
    bindRows(1, weights).value().encode(pass);
  });
  wgpuBufferDestroy(source);
  EXPECT_THAT(readFloats(gpu, out, 64), Each(192));
  gpu.submit(bindRows(64, weights).value());
  EXPECT_THAT(readFloats(gpu, out, 64LL * 64), Each(192));
  EXPECT_TRUE(failsWith(bindRows(1, {ones}), ErrorCode::invalidArgument, "pack"));
}

TEST_F(Ops, ABindingOutlivesItsContextAndTheCallersReferences) {
  const auto out = gpu.createBuffer(16);
  BoundOp bound;
  {
    const auto x = upload(gpu, Square::values);
    const Context brief(context.instance(), context.device());
    bound = brief.compile(Square::problem).bind({.a = {x}, .b = {x}, .out = {out}});
  }
  gpu.submit([&](WGPUComputePassEncoder pass) {
    bound.encode(pass);
    bound.encode(pass, bound.dispatchCount());
  });
  EXPECT_EQ(readFloats(gpu, out, 4), Square::expected);
}

TEST_F(Ops, PollingAloneFinishesACompilationAndEachShaderCompilesOnce) {
  const Context fresh(context.instance(), context.device());
  const PendingOp first = fresh.compileAsync(Square::problem);
  const PendingOp second = fresh.compileAsync(Square::problem);
  while (!first.ready() || !second.ready()) std::this_thread::yield();
  EXPECT_EQ(Square(fresh).run(second.get()), Square::expected);
  EXPECT_EQ(Square(fresh).run(fresh.compile(Square::problem)), Square::expected);
  EXPECT_EQ(fresh.pipelineCount(), first.get().planner().shaders().size());
}

TEST_F(Ops, ACompilationMayBeAbandoned) {
  static_cast<void>(Context(context.instance(), context.device()).compileAsync(anyRows));
  EXPECT_EQ(Square(context).run(context.compile(Square::problem)), Square::expected);
}

TEST_F(Ops, ALargeWriteMayBeOfAnyLength) {
  const gpu::Gpu gpu(sharedContext());
  for (const std::size_t extra : {3U, 4U, 7U}) {
    const std::vector data((5U << 20U) + extra, std::byte{7});
    const gpu::Buffer buffer = gpu.createBuffer(std::ssize(data));
    // Once the GPU has written to it, a buffer is filled through staging memory on any device.
    gpu.submitCommands([&](WGPUCommandEncoder encoder) {
      wgpuCommandEncoderClearBuffer(encoder, buffer, 0, WGPU_WHOLE_SIZE);
    });
    gpu.write(buffer, data);
    EXPECT_TRUE(gpu.read(buffer, std::ssize(data)) == data) << extra;
  }
}

TEST_F(Ops, TimingRunsTheWorkWithAndWithoutTimestamps) {
  for (const bool defaultLimits : {false, true}) {
    const Square square(sharedContext(defaultLimits));
    const auto bound =
        sharedContext(defaultLimits).compile(Square::problem).bind(square.operands());
    const gpu::Timing timing =
        gpu::time(square.gpu, [&](WGPUComputePassEncoder pass) { bound.encode(pass); }, 0);
    EXPECT_GT(timing.median, 0);
    EXPECT_EQ(timing.timestamps, gpu::findAdapter({.defaultLimits = defaultLimits}).timestamps);
    EXPECT_EQ(readFloats(square.gpu, square.out, 4), Square::expected);
  }
}

TEST(PackedWeights, ServeOnlyTheirOwnDevice) {
  Matmul problem = Square::problem;
  problem.constantB = true;
  const Square theirs(sharedContext(true)), ours(sharedContext());
  const Op packer = sharedContext(true).compile(problem);
  Operands<BufferView> operands = ours.operands();
  PackedWeights weights;
  theirs.gpu.submit([&](WGPUComputePassEncoder pass) { weights = packer.pack(pass, {theirs.x}); });
  operands.b = weights;
  EXPECT_TRUE(failsWith(sharedContext().compile(problem).tryBind(operands),
                        ErrorCode::invalidArgument, "packed on another device"));
}

TEST(OneCall, RefusesALength) {
  const std::vector<std::int32_t> one{1};
  const Operands<HostTensor> operands{.a = Square::host, .b = Square::host, .length = {one, {1}}};
  EXPECT_TRUE(failsWith(sharedContext().tryRun(Matmul{}, operands), ErrorCode::invalidArgument,
                        "length is given"));
}

}  // namespace
}  // namespace wgemm::test

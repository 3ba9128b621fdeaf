// An engine's start-up: lazy compiles, many problems at once, and one-call helpers of many shapes.
#include "devices.h"

namespace wgemm::test {
namespace {

class Startup : public testing::Test {
 protected:
  static std::vector<CompileJob> jobs(std::int64_t count) {
    std::vector<CompileJob> all;
    for (std::int64_t n = 1; n <= count; ++n) {
      all.push_back({Matmul{.a = {.shape = {1, 2}}, .b = {.shape = {2, n}}}, {"naive:split=0"}});
    }
    return all;
  }

  gpu::Gpu gpu{sharedContext()};
  // Without the adapter it is taken for a GPU, whose kernel changes with the size.
  Context context{gpu.instance, gpu.device};
};

TEST_F(Startup, ALazyOpRunsAfterOneShaderAndThenOnTheKernelsOfAnEagerOne) {
  constexpr std::int64_t kSide = 256;
  const Matmul problem{.a = {.shape = {upTo(kSide), kSide}}, .b = {.shape = {kSide, kSide}}};
  Options options{.typicalSizes = {{.a = {.shape = {1, kSide}}}, {}}, .lazy = true};
  const Op op = context.compile(problem, options);
  EXPECT_EQ(context.pipelineCount(), 1U);
  const std::int64_t scratchBytes = op.scratchBytes();
  const auto ones = upload(gpu, std::vector<float>(kSide * kSide, 1));
  const auto kernelAt = [&](std::int64_t m) {
    const auto out = gpu.createBuffer(4 * m * kSide);
    const BoundOp bound =
        op.bind({.a = {.buffer = ones, .shape = {m, kSide}}, .b = {ones}, .out = {out}});
    gpu.submit(bound);
    EXPECT_THAT(readFloats(gpu, out, m * kSide), testing::Each(kSide));
    return bound.kernel();
  };
  kernelAt(1);

  op.wait();
  EXPECT_TRUE(op.ready());
  options.lazy = false;
  const Planner eager = context.compile(problem, options).planner();
  EXPECT_EQ(kernelAt(kSide), eager.plan().run.kernel);
  EXPECT_NE(kernelAt(1), eager.plan().run.kernel);
  EXPECT_GE(scratchBytes, eager.scratchBytes());
}

TEST_F(Startup, ALazyCompileRefusesAnyWrongTypicalSize) {
  const Matmul problem{.a = {.shape = {upTo(8), 8}}, .b = {.shape = {8, 8}}};
  const Options options{.typicalSizes = {{.a = {.shape = {1, 8}}}, {.a = {.shape = {9, 8}}}},
                        .lazy = true};
  EXPECT_TRUE(failsWith(context.tryCompile(problem, options), ErrorCode::invalidArgument,
                        "typicalSizes[1]"));
}

TEST_F(Startup, ManyProblemsComeInOrderWithProgressAndLabels) {
  std::vector<CompileJob> all = jobs(3);
  all[1].options.label = "up";
  std::vector<std::string> labels;
  const auto onProgress = [&](const CompileProgress& progress) {
    labels.push_back(progress.label);
    EXPECT_EQ(progress.done, labels.size());
    EXPECT_EQ(progress.total, 3U);
  };
  const std::vector<Op> ops = context.compileAll(all, {"mlp", onProgress});
  EXPECT_THAT(labels, testing::UnorderedElementsAre("mlp/0", "mlp/up", "mlp/2"));
  EXPECT_EQ(ops.at(2).planner().plan().run.outShape, (Shape{1, 3}));
  EXPECT_TRUE(failsWith(ops[1].tryBind({}), ErrorCode::invalidArgument, "mlp/up: a.buffer"));

  all[2].options.kernel = "depthwise";
  EXPECT_TRUE(failsWith(context.tryCompileAll(all, {"mlp"}), ErrorCode::notApplicable, "mlp/2: "));
}

TEST_F(Startup, NoProblemIsBegunOnceItIsCancelled) {
  std::atomic<bool> cancel = false;
  const auto onProgress = [&](const CompileProgress&) { cancel = true; };
  EXPECT_TRUE(failsWith(context.tryCompileAll(jobs(100), {"model", onProgress, &cancel}),
                        ErrorCode::cancelled, "model was cancelled after 1 of 100"));
  EXPECT_LE(context.pipelineCount(), 16U);
  EXPECT_EQ(context.compileAll(jobs(2)).size(), 2U);
}

TEST_F(Startup, SixtyShapesShareADozenPipelinesAndOneThatRecursGetsItsOwn) {
  const std::vector<float> ones(std::size_t{300} * 60, 1);
  const auto multiply = [&](std::int64_t n) {
    const auto part = [&](std::int64_t rows, std::int64_t columns) {
      return HostTensor(std::span(ones).first(static_cast<std::size_t>(rows * columns)),
                        {rows, columns});
    };
    const HostResult result = context.matmul(part(5, 300), part(300, n));
    EXPECT_EQ(result.floats(), std::vector<float>(static_cast<std::size_t>(5 * n), 300));
  };
  for (std::int64_t n = 1; n <= 60; ++n) multiply(n);
  const std::size_t shared = context.pipelineCount();
  EXPECT_LE(shared, 12U);
  for (int call = 0; call < 3; ++call) multiply(40);
  EXPECT_GT(context.pipelineCount(), shared);
}

}  // namespace
}  // namespace wgemm::test

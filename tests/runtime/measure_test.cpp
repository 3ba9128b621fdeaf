// Measuring, tuning and the sweep, for real.
#include "devices.h"
#include "runtime/probe_bench.h"
#include "runtime/stopwatch.h"
#include "runtime/workbench.h"
#include "table/key.h"

namespace wgemm::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Measure, VerifiesAndTimesAnyLayout) {
  const Matmul problem{.a = {.dtype = DType::f16, .shape = {upTo(64), 24}, .strides = {27, 1}},
                       .b = {.shape = {24, 10}},
                       .constantB = true,
                       .epilogue = {.bias = Tensor{.shape = {10}, .sharesOutputBuffer = true}},
                       .out = {.strides = {13, 1}}};
  const Measurement measured = sharedContext().measure(problem, {.options = {"naive"},
                                                                 .sizes = {.a = {.shape = {5, 24}}},
                                                                 .seconds = 0,
                                                                 .samples = 0,
                                                                 .copies = 3});
  EXPECT_THAT(measured.kernel, StartsWith("naive"));
  EXPECT_TRUE(measured.verification.passed());
  EXPECT_EQ(measured.verification.checked, 50);
  EXPECT_EQ(measured.flops, 2 * 5 * 10 * 24);
  EXPECT_GT(measured.seconds, 0);
  EXPECT_EQ(measured.resources.threads, 64);
}

TEST(Measure, DoesNotTimeAWrongResult) {
  const Context& context = sharedContext();
  Matmul doubled = Square::problem;
  doubled.epilogue.alpha = 2;
  gpu::Workbench bench(gpu::Gpu(context), workloadOf(Square::problem, {}, context.caps().limits));
  const Measurement measured = bench.measure(context.compile(doubled, {"naive"}), 0, 0);
  EXPECT_EQ(measured.verification.failures, 4);
  EXPECT_EQ(measured.seconds, 0);
}

TEST(Tune, ItsResultIsWhatCompilesFromThenOn) {
  const Context context = Context::open();
  const Matmul problem{.a = {.shape = {24, 96}}, .b = {.shape = {96, 40}}};
  ASSERT_TRUE(context.tryCompile(problem));
  const std::size_t before = context.pipelineCount();
  std::atomic<bool> cancel = false;
  int trials = 0;
  const auto onTrial = [&](const Trial& trial, const TuneProgress& progress) {
    EXPECT_EQ(trial.error, "");
    EXPECT_GT(progress.leader.seconds, 0);
    cancel = cancel || ++trials == 4;
  };
  const Tuned tuned =
      context.tune(problem, {.seconds = 600, .onTrial = onTrial, .cancel = &cancel});
  EXPECT_TRUE(tuned.cancelled);
  // The rematch of the last one may follow.
  EXPECT_THAT(tuned.trials.size(), testing::AnyOf(4, 5, 6));
  EXPECT_EQ(context.pipelineCount(), before);
  EXPECT_EQ(context.tuning().entries, std::vector{tuned.entry});

  TuningTable table = context.tuning();
  table.entries[0].kernel = "naive:tile=4x8,split=0";
  context.addTuning(table);
  EXPECT_EQ(context.compile(problem).planner().plan().run.kernel, "naive:tile=4x8");
}

TEST(Calibrate, EveryProbeCompilesAndRunsAtTheDefaultLimits) {
  const Context& context = sharedContext(true);
  const gpu::Compiler compiler(gpu::Gpu(context), context.caps());
  const gpu::Stopwatch stopwatch(compiler.gpu);
  for (const ProbeShader& probe : calibrationProbes(context.caps())) {
    gpu::ProbeBench bench(compiler, {probe.shader});
    const std::optional<gpu::Record> record = bench.prepare({0, 2, 3, 2, 32 << 10});
    ASSERT_TRUE(record) << probe.shader.label;
    EXPECT_GT(stopwatch.time(*record).wallSeconds, 0);
  }
}

TEST(Calibrate, AContextTellsWhetherItsOwnDeviceIsCalibrated) {
  const Context context = Context::open();
  Calibration calibration{.adapter = "another", .computeUnits = 7};
  context.addTuning({.calibrations = {calibration}});
  EXPECT_EQ(context.calibration(), std::nullopt);
  calibration.adapter = adapterOf(context.caps());
  context.addTuning({.calibrations = {calibration}});
  EXPECT_EQ(context.calibration(), calibration);
}

TEST(Sweep, EachRungIsVerifiedOrSaysWhyNot) {
  const Sweep sweep = sharedContext(true).sweep({.size = 40, .seconds = 0});
  EXPECT_GT(sweep.peaks.flopsPerSecond, 0);
  EXPECT_GT(sweep.peaks.bytesPerSecond, 0);
  ASSERT_EQ(sweep.rungs.size(), 14U);
  for (const Rung& rung : sweep.rungs) {
    SCOPED_TRACE(rung.name);
    EXPECT_FALSE(rung.wrong);
    if (rung.name.find("subgroup") != std::string::npos) {
      EXPECT_THAT(rung.error, HasSubstr("lacks the feature"));
      continue;
    }
    ASSERT_EQ(rung.error, "");
    EXPECT_DOUBLE_EQ(rung.speedUp, sweep.rungs[0].seconds / rung.seconds);
    EXPECT_DOUBLE_EQ(rung.shareOfPeak,
                     2 * 40 * 40 * 40 / rung.seconds / sweep.peaks.flopsPerSecond);
    if (rung.name.starts_with("8x8")) {
      EXPECT_EQ(rung.resources.sumsPerThread, 64);
    }
  }
}

}  // namespace
}  // namespace wgemm::test

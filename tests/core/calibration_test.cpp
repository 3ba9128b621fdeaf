// What calibration makes of simulated GPUs and clocks.
#include "simulated_gpu.h"
#include "table/key.h"

namespace wgemm::test {
namespace {

SimulatedGpu phone() {
  return {.caps = {},
          .units = 2,
          .cyclesPerSecond = 1e8,
          .bytesPerSecond = 8e9,
          .launchSeconds = 50e-6,
          .workgroupBytes = 32 << 10,
          .registers = 64};
}

SimulatedGpu laptop() {
  return {.caps = apple(),
          .units = 8,
          .cyclesPerSecond = 1.3e9,
          .bytesPerSecond = 60e9,
          .launchSeconds = 8e-6,
          .workgroupBytes = 64 << 10,
          .registers = 128};
}

/// How many of the figures are missing. Those that are there must be right, within the spread.
int checkFigures(const Calibration& found, const SimulatedGpu& gpu, double tolerance) {
  int missing = 0;
  const auto check = [&](std::string_view name, double value, double truth, double within) {
    missing += value == 0 ? 1 : 0;
    EXPECT_TRUE(value == 0 || std::max(value / truth, truth / value) <= within)
        << name << " is " << value << " for " << truth << ", with a spread of " << found.spread;
  };
  const double within = found.spread * tolerance;
  check("units", found.computeUnits, gpu.units, found.spread < 1.15 ? 1 : within);
  check("flops", found.flopsPerSecond, gpu.flopsPerSecond(), within);
  check("bytes", found.bytesPerSecond, gpu.bytesPerSecond, within);
  // The dispatch is not empty, which shows on the slowest GPU.
  check("launch", found.launchSeconds, gpu.launchSeconds, within * 1.05);
  check("workgroup memory", found.workgroupBytesPerUnit, gpu.workgroupBytes,
        found.spread < 1.15 ? 1 : within);
  check("registers", found.registersPerThread, gpu.registers, 1);
  EXPECT_EQ(flawOf(found), "");
  return missing;
}

TEST(Calibration, FindsEachFigureInAboutASecondWithEitherClock) {
  for (SimulatedGpu gpu : {SimulatedGpu(), laptop(), phone()}) {
    // The last stands for timestamps in ticks that are taken for nanoseconds.
    for (const double timestampScale : {1.0, 0.0, 1 / 52.0}) {
      SCOPED_TRACE(testing::Message() << gpu.units << " units, timestamps " << timestampScale);
      gpu.timestampScale = timestampScale;
      const Calibration found = gpu.calibrate(1);
      EXPECT_EQ(checkFigures(found, gpu, 1.08), 0);
      EXPECT_EQ(found.computeUnits, gpu.units);
      EXPECT_EQ(found.matrixFlopsPerSecond > 0, gpu.units == 132 || gpu.units == 8);
      EXPECT_LT(gpu.now, timestampScale == 1 || timestampScale == 0 ? 1.5 : 2);
    }
  }
}

TEST(Calibration, CountsEveryNumberOfUnitsExactly) {
  SimulatedGpu gpu;
  for (const int units : {1, 3, 7, 10, 46, 108, 170, 304}) {
    gpu.units = units;
    gpu.shareOfOne = units % 2 == 0 ? 0.8 : 1;
    EXPECT_EQ(gpu.calibrate(2).computeUnits, units);
  }
}

TEST(Calibration, WithstandsARisingClockAndOutliers) {
  SimulatedGpu gpu{.rampSeconds = 0.8, .jitter = 0.05, .outliers = 0.05};
  int missing = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    gpu.timestampScale = seed % 2;
    missing += checkFigures(gpu.calibrate(seed), gpu, 1.1);
  }
  EXPECT_LE(missing, 12);
}

TEST(Calibration, LeavesOutWhatIsTooNoisyToTell) {
  int missing = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    SimulatedGpu gpu = seed % 2 == 0 ? SimulatedGpu() : laptop();
    gpu.jitter = 0.2;
    gpu.outliers = 0.4;
    gpu.timestampScale = 0;
    const Calibration found = gpu.calibrate(seed);
    missing += checkFigures(found, gpu, 1.35);
    EXPECT_EQ(hasFigures(found), found.flopsPerSecond > 0);
  }
  EXPECT_GT(missing, 0);
}

TEST(Calibration, GivesUpWithinSecondsOnABusyGpu) {
  SimulatedGpu gpu{.jitter = 0.2, .outliers = 0.6, .timestampScale = 0};
  for (unsigned seed = 0; seed < 20; ++seed) {
    gpu.calibrate(seed);
    EXPECT_LT(gpu.now, 6) << seed;
  }
}

/// By the cost model of the GPU that it really is, the kernels that are chosen for a nameless one.
double secondsOfChoices(const TuningTable& table) {
  DeviceCaps nameless = hopper();
  nameless.vendor = nameless.description = "";
  double logarithms = 0;
  const std::array problems{matmul(4096, 4096, 4096), matmul(1024, 1024, 1024),
                            matmul(197, 768, 3072), matmul(1, 4096, 4096)};
  for (const Matmul& problem : problems) {
    std::string kernel = Planner(problem, nameless, {}, {}, table).plan().run.kernel;
    if (!contains(kernel, "split=")) kernel += ",split=0";
    const Planner truth(problem, hopper(), {.kernel = kernel});
    logarithms += std::log(truth.explain().front().estimatedSeconds);
  }
  return std::exp(logarithms / problems.size());
}

TEST(Calibration, ANoisyOneChoosesNoWorseThanNone) {
  const double uncalibrated = secondsOfChoices({});
  SimulatedGpu gpu{.rampSeconds = 0.8, .jitter = 0.25, .outliers = 0.3, .timestampScale = 0};
  gpu.caps.vendor = gpu.caps.description = "";
  int improved = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const double seconds = secondsOfChoices({.calibrations = {gpu.calibrate(seed)}});
    EXPECT_LE(seconds, uncalibrated) << seed;
    improved += seconds < uncalibrated ? 1 : 0;
  }
  EXPECT_GT(improved, 0);
}

TEST(Calibration, WorksWithAClockThatShowsWholeMilliseconds) {
  SimulatedGpu gpu{.clockStep = 1e-3, .timestampScale = 0};
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Calibration found = gpu.calibrate(seed);
    EXPECT_EQ(checkFigures(found, gpu, 1.1), 0);
    EXPECT_EQ(found.computeUnits, 132);
  }
}

TEST(Calibration, WorksWhereEveryWaitEndsOnASlowTimer) {
  for (SimulatedGpu gpu : {SimulatedGpu(), laptop(), phone()}) {
    for (const double timestampScale : {1.0, 0.0}) {
      SCOPED_TRACE(testing::Message() << gpu.units << " units, timestamps " << timestampScale);
      gpu.tickSeconds = 0.1;
      gpu.timestampScale = timestampScale;
      const Calibration found = gpu.calibrate(3);
      checkFigures(found, gpu, 1.2);
      EXPECT_GT(found.computeUnits, 0);
      EXPECT_GT(found.flopsPerSecond, 0);
      EXPECT_LT(gpu.longestPass, 1.2);
    }
  }
}

TEST(Calibration, KeepsEachDispatchShortOnTheSlowestGpu) {
  SimulatedGpu gpu = phone();
  gpu.timestampScale = 0;
  gpu.waitSeconds = 5e-3;
  gpu.calibrate(4);
  EXPECT_LT(gpu.longestDispatch, 0.05);
  EXPECT_LT(gpu.longestPass, 0.2);
}

TEST(Calibration, AProbeThatCannotRunCostsOnlyItsFigure) {
  SimulatedGpu gpu;
  for (gpu.brokenShader = 1; gpu.brokenShader <= 3; ++gpu.brokenShader) {
    // The first of the register probes also serves to time launches.
    EXPECT_EQ(checkFigures(gpu.calibrate(5), gpu, 1.08), gpu.brokenShader == 3 ? 2 : 1);
  }
  gpu.brokenShader = 0;
  EXPECT_EQ(gpu.calibrate(5), calibrationKeyOf(gpu.caps));
}

TEST(Calibration, EndsWithNothingIfTheClockStandsStill) {
  const auto timer = [](const ProbeRun&) { return PassTime(); };
  EXPECT_EQ(calibrate({}, calibrationProbes({}), timer), calibrationKeyOf({}));
}

}  // namespace
}  // namespace wgemm::test

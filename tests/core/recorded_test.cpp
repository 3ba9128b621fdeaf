// Holds the choice of kernels against an H100's recorded timings of layers that the fit never saw.
#include <cstdio>

#include "contest.h"
#include "devices.h"

namespace wgemm::test {
namespace {

const selection::Recording& recording() {
  static const selection::Recording kH100 = selection::readRecording("bench/selection/h100.json");
  return kH100;
}

void expectShares(const DeviceCaps& caps, const Calibration* calibration, selection::Shares floor) {
  for (const DeviceCaps& features : {caps, selection::withoutMatrices(caps)}) {
    SCOPED_TRACE(features.subgroupMatrix ? "with matrices" : "without matrices");
    const Target target(features, {}, calibration);
    const std::vector contests = selection::contestsOf(recording(), true, target);
    ASSERT_GE(contests.size(), 20U);
    const selection::Shares shares = selection::sharesOf(contests);
    std::printf("%s matrices: %.2f, %.2f\n", features.subgroupMatrix ? "With" : "Without",
                shares.geometricMean, shares.worst);
    EXPECT_GE(shares.geometricMean, floor.geometricMean);
    EXPECT_GE(shares.worst, floor.worst);
  }
}

TEST(Recorded, ToldTheName) { expectShares(recording().caps, nullptr, {0.93, 0.75}); }

TEST(Recorded, ToldTheVendor) {
  expectShares(selection::withVendorOnly(recording().caps), nullptr, {0.80, 0.50});
}

TEST(Recorded, ToldNothing) {
  expectShares(selection::withoutName(recording().caps), nullptr, {0.60, 0.30});
}

TEST(Recorded, ToldNothingAndCalibrated) {
  // What `calibrate` found on that card, from bench/results/h100-floors.json.
  const Calibration calibration{.computeUnits = 132,
                                .flopsPerSecond = 62.7e12,
                                .matrixFlopsPerSecond = 635e12,
                                .bytesPerSecond = 3.14e12,
                                .launchSeconds = 2.12e-6,
                                .workgroupBytesPerUnit = 49152,
                                .registersPerThread = 255,
                                .spread = 1.02};
  expectShares(selection::withoutName(recording().caps), &calibration, {0.90, 0.70});
}

}  // namespace
}  // namespace wgemm::test

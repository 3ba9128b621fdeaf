// The choice of kernels for a device that may be any GPU of a range.
#include <algorithm>
#include <cmath>

#include "api/operations.h"
#include "devices.h"
#include "plan/ranking.h"

namespace wgemm::test {
namespace {

DeviceCaps ofVendor(const std::string& vendor) {
  DeviceCaps caps = hopper();
  caps.vendor = vendor;
  caps.description = "";
  return caps;
}

std::vector<Problem> layers() {
  std::vector<Problem> all;
  for (const DType dtype : {DType::f32, DType::f16}) {
    for (const auto [m, n, k] : {std::array{4096, 4096, 4096},
                                 {1024, 1024, 1024},
                                 {512, 3072, 768},
                                 {197, 768, 3072},
                                 {128, 1536, 384},
                                 {16, 4096, 4096},
                                 {1, 8192, 2048},
                                 {1, 768, 768}}) {
      all.emplace_back(matmul(m, n, k, dtype));
    }
    all.emplace_back(Conv2d{.a = {.dtype = dtype, .shape = {1, 9, 9, 512}},
                            .b = {.dtype = dtype, .shape = {512, 3, 3, 512}},
                            .layout = Layout::nhwc});
  }
  return all;
}

/// On each GPU of `judge`, the time of the kernel that `chooser` picks over the fastest kernel's.
ByGpu lossesOf(const Problem& problem, const Target& chooser, const Target& judge) {
  const std::shared_ptr<const Operation> gemm = operationOf(problem);
  const MappedNests nests = gemm->map(gemm->lower().nest);
  std::vector<Candidate> offered = enumerate(*gemm, nests, chooser);
  keepToBudget(offered);
  const std::vector<Algorithm> algorithms = algorithmsOf(offered);
  const std::vector<Rank> ranks = Ranking(chooser.profile, algorithms, nests).ranks();
  const auto best = std::ranges::min_element(ranks, {}, &Rank::seconds);
  const Candidate chosen = candidateNamed(
      *gemm, nests, judge,
      algorithms[static_cast<std::size_t>(best - ranks.begin())].candidate->baseName);

  std::vector<Candidate> rivals = enumerate(*gemm, nests, judge);
  keepToBudget(rivals);
  const ByGpu fastest = Ranking(judge.profile, algorithmsOf(rivals), nests).fastest();
  ByGpu losses = chosen.cost.seconds(chosen.shapeIn(nests), best->slices);
  for (std::size_t gpu = 0; gpu < judge.profile.gpus.size(); ++gpu) losses[gpu] /= fastest[gpu];
  return losses;
}

/// The geometric mean over the layers.
ByGpu meanLosses(const Target& chooser, const Target& judge) {
  const std::vector<Problem> problems = layers();
  ByGpu mean{};
  mean.fill(1);
  for (const Problem& problem : problems) {
    const ByGpu losses = lossesOf(problem, chooser, judge);
    for (std::size_t gpu = 0; gpu < mean.size(); ++gpu) {
      mean[gpu] *= std::pow(losses[gpu], 1.0 / static_cast<double>(problems.size()));
    }
  }
  return mean;
}

TEST(Range, TheSmallestGpuLosesNoMoreThanTheLargest) {
  for (const char* vendor : {"nvidia", "amd", "apple", "intel", "arm", ""}) {
    const Target target(ofVendor(vendor));
    const ByGpu losses = meanLosses(target, target);
    EXPECT_LE(losses[0], losses[target.profile.gpus.size() - 1]) << vendor;
  }
}

TEST(Range, AVendorsNameIsNotTakenForItsLargestGpu) {
  const Target vendor(ofVendor("nvidia"));
  EXPECT_LT(meanLosses(vendor, vendor)[0], meanLosses(Target(hopper()), vendor)[0]);
}

TEST(Range, AllowingF16SumsSlowsNoGpu) {
  const Target target(ofVendor("nvidia"));
  for (const auto [m, n, k] :
       {std::array{256, 2048, 2048}, {512, 3072, 8192}, {4096, 4096, 4096}}) {
    Matmul problem = matmul(m, n, k, DType::f16);
    problem.constantB = true;
    const ByGpu without = lossesOf(problem, target, target);
    problem.precision.f16Sums = true;
    const ByGpu with = lossesOf(problem, target, target);
    for (std::size_t gpu = 0; gpu < with.size(); ++gpu) EXPECT_LE(with[gpu], without[gpu]) << m;
    EXPECT_LT(with[0], without[0]) << "a GeForce gains, at " << m;
  }
}

TEST(Range, ALargeProductTakesLittleScratch) {
  for (const char* vendor : {"", "arm", "nvidia"}) {
    for (const Matmul& problem : {matmul(8192, 8192, 8192), matmul(4096, 4096, 4096),
                                  matmul(2048, 4096, 14336, DType::f16)}) {
      EXPECT_LE(Planner(problem, ofVendor(vendor)).plan().run.scratchBytes, 64 << 20) << vendor;
    }
  }
}

TEST(Range, ExplainGivesTheWorstLoss) {
  const Verdict winner = Planner(matmul(512, 512, 512), ofVendor("nvidia")).explain().front();
  EXPECT_TRUE(contains(winner.reason, "over a range of NVIDIA GPUs")) << winner.reason;
}

TEST(Range, ACalibrationNarrowsItAsFarAsItIsPrecise) {
  const Target unknown(ofVendor(""));
  Calibration calibration{.computeUnits = 132,
                          .flopsPerSecond = 60e12,
                          .bytesPerSecond = 3e12,
                          .launchSeconds = 2.5e-6,
                          .registersPerThread = 255,
                          .spread = 1};
  const Target precise(ofVendor(""), {}, &calibration);
  ASSERT_EQ(precise.profile.gpus.size(), 1U);
  EXPECT_EQ(precise.profile.gpus[0].units, 132);
  EXPECT_DOUBLE_EQ(precise.profile.gpus[0].flopsPerSecond(), 60e12);

  calibration.spread = 1000;
  const Target noisy(ofVendor(""), {}, &calibration);
  ASSERT_EQ(noisy.profile.gpus.size(), unknown.profile.gpus.size());
  EXPECT_EQ(noisy.profile.gpus[0].units, unknown.profile.gpus[0].units);
}

TEST(Range, ACalibrationThatIsOffByItsSpreadStillBeatsNone) {
  const Target truth(hopper());
  const double without = meanLosses(Target(ofVendor("")), truth)[0];
  for (const double error : {0.6, 1.4}) {
    const Calibration calibration{.computeUnits = static_cast<int>(132 * error),
                                  .flopsPerSecond = 60e12 * error,
                                  .bytesPerSecond = 3e12 / error,
                                  .launchSeconds = 2.5e-6 * error,
                                  .spread = 1.7};
    EXPECT_LT(meanLosses(Target(ofVendor(""), {}, &calibration), truth)[0], without) << error;
  }
}

}  // namespace
}  // namespace wgemm::test

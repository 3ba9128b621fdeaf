#include <set>

#include "devices.h"

namespace wgemm::test {
namespace {

Stage planned(const Problem& problem, const DeviceCaps& caps, const Options& options = {}) {
  return Planner(problem, caps, options).plan().run;
}

TEST(Selection, EachFamilyWinsWhereItBelongs) {
  EXPECT_EQ(familyOf(planned(matmul(2048, 2048, 2048), hopper())), "tiled");
  EXPECT_EQ(familyOf(planned(matmul(2048, 2048, 2048, DType::f16), hopper())), "subgroup_matrix");
  EXPECT_EQ(familyOf(planned(matmul(2049, 2047, 2051, DType::f16), hopper())), "subgroup_matrix");
  for (const DeviceCaps& caps : {hopper(), DeviceCaps{}}) {
    EXPECT_EQ(familyOf(planned(matmul(1, 8192, 4096), caps)), "gemv");
    EXPECT_EQ(familyOf(planned(matmul(8192, 2, 4096), caps)), "gemv");
    const Conv2d depthwise{.a = {.shape = {8, 56, 56, 96}},
                           .b = {.shape = {96, 3, 3, 1}},
                           .layout = Layout::nhwc,
                           .groups = 96};
    EXPECT_EQ(familyOf(planned(depthwise, caps)), "depthwise");
    const Conv2d firstLayer{
        .a = {.shape = {8, 224, 224, 3}}, .b = {.shape = {64, 7, 7, 3}}, .layout = Layout::nhwc};
    EXPECT_EQ(familyOf(planned(firstLayer, caps)), "tiled");
  }
}

TEST(Selection, ASmallOutputWithALongKIsSplit) {
  const Stage stage = planned(matmul(128, 128, 65536), hopper());
  EXPECT_TRUE(contains(stage.kernel, "split="));
  EXPECT_GT(stage.scratchBytes, 0);
  EXPECT_EQ(planned(matmul(4096, 4096, 4096), hopper()).scratchBytes, 0);
}

TEST(Selection, AShallowProductWithMisalignedRowsStoresShorterRuns) {
  EXPECT_TRUE(contains(planned(matmul(8192, 49, 32), hopper()).kernel, "vector=2"));
  EXPECT_TRUE(contains(planned(matmul(8192, 48, 32), hopper()).kernel, "vector=4"));
}

TEST(Selection, TheScratchOfTheLargestSizesServesAllOthers) {
  for (const std::int64_t most : {256, 4096}) {
    const Planner planner(matmul(upTo(most), 1024, 8192), hopper());
    const std::int64_t bytes = planner.plan().run.scratchBytes;
    bool someWantMore = false;
    for (std::int64_t m = 1; m <= most; m += 1 + m / 4) {
      Operands<Placement> operands{.a = {.buffer = 1, .bufferBytes = 1 << 30, .shape = {m, 8192}},
                                   .b = {.buffer = 2, .bufferBytes = 1 << 30},
                                   .out = {.buffer = 3, .bufferBytes = 1 << 30}};
      someWantMore = someWantMore || planner.run(operands).scratchBytes > bytes;
      operands.scratch = {.buffer = 4, .bufferBytes = 256 + bytes, .offset = 256};
      EXPECT_LE(planner.run(operands).scratchBytes, bytes) << m;
    }
    EXPECT_TRUE(someWantMore || bytes > 0);
  }
}

TEST(Selection, MisalignedOperandsAreCopiedWhereThatPaysAndFits) {
  const Matmul odd = matmul(4097, 4095, 4099, DType::f16);
  const Stage copied = planned(odd, hopper());
  EXPECT_TRUE(contains(copied.kernel, "realign=1"));
  EXPECT_LT(copied.scratchBytes, 2 * 4099 * (4097 + 4095) * 21 / 20);
  EXPECT_FALSE(contains(planned(matmul(16, 4095, 4099, DType::f16), hopper()).kernel, "realign=1"));

  DeviceCaps small = hopper();
  small.limits.maxStorageBufferBindingSize = 16 << 20;
  EXPECT_TRUE(contains(planned(odd, small).kernel, "realign=0"));
  EXPECT_TRUE(failsWith(Planner::tryCreate(odd, small, {.kernel = "subgroup_matrix:realign=1"}),
                        ErrorCode::limitExceeded, "maxStorageBufferBindingSize"));
}

TEST(Selection, PrecisionIsGivenUpOnlyOnRequest) {
  const Options matrices{.kernel = "subgroup_matrix"};
  Matmul mixed = matmul(512, 512, 512);
  mixed.b.dtype = DType::f16;
  EXPECT_TRUE(failsWith(Planner::tryCreate(mixed, hopper(), matrices), ErrorCode::notApplicable,
                        "precision.f16Inputs"));
  mixed.precision.f16Inputs = true;
  EXPECT_TRUE(contains(planned(mixed, hopper(), matrices).kernel, "bits=16x32"));

  Matmul half = matmul(512, 512, 512, DType::f16);
  EXPECT_TRUE(contains(planned(half, apple(), matrices).kernel, "bits=32x32"));
  const Options halfSums{.kernel = "subgroup_matrix:bits=16x16"};
  EXPECT_TRUE(failsWith(Planner::tryCreate(half, apple(), halfSums), ErrorCode::notApplicable,
                        "precision.f16Sums"));
  half.precision.f16Sums = true;
  EXPECT_TRUE(contains(planned(half, apple(), matrices).kernel, "bits=16x16"));
}

TEST(Selection, F16SumsAreTakenOnlyWhereTheyAreFaster) {
  DeviceCaps geForce = hopper();
  geForce.description = "NVIDIA GeForce RTX 4070";
  for (const std::int64_t m : {16, 512, 4096}) {
    const Matmul exact = matmul(m, 4096, 4096, DType::f16);
    Matmul allowed = exact;
    allowed.precision.f16Sums = true;
    EXPECT_EQ(planned(allowed, hopper()).kernel, planned(exact, hopper()).kernel);
    EXPECT_TRUE(m == 16 || contains(planned(allowed, geForce).kernel, "bits=16x16"));
  }
}

TEST(Selection, TheEstimateCountsCutsAtTheBindingLimit) {
  DeviceCaps small = hopper();
  small.limits.maxStorageBufferBindingSize = 4 << 20;
  const Matmul problem = matmul(1, 8192, 2048);
  const Verdict whole = Planner(problem, hopper(), {.shippedTuning = false}).explain().front();
  const Verdict cut = Planner(problem, small, {.kernel = whole.kernel}).explain().front();
  EXPECT_GT(cut.estimatedSeconds, 2 * whole.estimatedSeconds);
}

TEST(Selection, AKernelsNameForcesThatKernel) {
  const Matmul problem = matmul(96, 200, 4096, DType::f16);
  const std::vector<Verdict> verdicts = Planner(problem, hopper()).explain();
  ASSERT_TRUE(verdicts.front().chosen);
  std::set<std::string> families;
  for (const Verdict& verdict : verdicts) {
    EXPECT_FALSE(verdict.reason.empty()) << verdict.kernel;
    EXPECT_EQ(verdict.resources.threads > 0, verdict.applies) << verdict.kernel;
    if (!verdict.applies || !families.insert(verdict.kernel.substr(0, 5)).second) continue;
    EXPECT_EQ(planned(problem, hopper(), {.kernel = verdict.kernel}).kernel, verdict.kernel);
  }
  EXPECT_EQ(families.size(), 5U);
}

TEST(Selection, AForcedKernelThatCannotRunIsAnError) {
  const auto forced = [](const char* kernel) {
    return Planner::tryCreate(matmul(64, 64, 64), {}, {.kernel = kernel});
  };
  EXPECT_TRUE(failsWith(forced("subgroup_matrix"), ErrorCode::notApplicable, "lacks the feature"));
  EXPECT_TRUE(failsWith(forced("depthwise"), ErrorCode::notApplicable, "one input channel"));
  EXPECT_TRUE(failsWith(forced("tiled:tile=128x128x32,block=8x8"), ErrorCode::notApplicable,
                        "maxComputeWorkgroupStorageSize"));
  EXPECT_TRUE(
      failsWith(forced("tilde"), ErrorCode::invalidArgument, "subgroup_matrix, tiled, gemv"));
  EXPECT_TRUE(failsWith(forced("tiled:blok=4x4"), ErrorCode::invalidArgument, "tile, block"));
  EXPECT_TRUE(failsWith(forced("tiled:block=0x4"), ErrorCode::invalidArgument, "from 1 to 20"));
  EXPECT_TRUE(failsWith(forced("tiled:split"), ErrorCode::invalidArgument, "such as"));
}

TEST(Selection, FailuresLeadToTheOlderSyntaxAndThenToTheNextFamily) {
  const Matmul problem = matmul(2048, 2048, 2048, DType::f16);
  std::vector<Failure> failures;
  for (const char* expected : {"legacy=0", "legacy=1", "tiled:"}) {
    const Planner planner(problem, hopper(), {}, failures);
    EXPECT_TRUE(contains(planner.plan().run.kernel, expected));
    failures.push_back({planner.shaders().front().needs, "no good"});
  }
  EXPECT_TRUE(
      failsWith(Planner::tryCreate(problem, hopper(), {.kernel = "subgroup_matrix"}, failures),
                ErrorCode::compileFailed, "no good"));
}

/// Plans every size from 1 to 4096, and returns the families that ran.
template <class Sizes>
std::set<std::string> familiesOverAllSizes(const Problem& problem, const DeviceCaps& caps,
                                           const Sizes& sizes) {
  const Planner planner(problem, caps);
  EXPECT_LE(planner.shaders().size(), 12U);
  std::set<std::string> families;
  for (std::int64_t size = 1; size <= 4096; size += 1 + size / 16) {
    families.insert(familyOf(planner.plan(sizes(size)).run));
  }
  EXPECT_FALSE(families.contains("naive"));
  return families;
}

TEST(Selection, AFewShadersServeEveryM) {
  Matmul problem = matmul(upTo(4096), 4096, 4096, DType::f16);
  problem.constantB = true;
  const auto sizes = [](std::int64_t m) { return Operands<Placement>{.a = {.shape = {m, 4096}}}; };
  EXPECT_EQ(familiesOverAllSizes(problem, hopper(), sizes),
            (std::set<std::string>{"gemv", "subgroup_matrix", "subgroup_matrix_packed"}));
  EXPECT_EQ(familiesOverAllSizes(problem, {}, sizes), (std::set<std::string>{"gemv", "tiled"}));
}

TEST(Selection, AFewShadersServeAGrowingCache) {
  const Tensor cache{
      .dtype = DType::f16, .shape = {8, 1, upTo(4096), 128}, .strides = {128, 0, 1024, 1}};
  const Matmul scores{
      .a = {.dtype = DType::f16, .shape = {8, 4, 1, 128}}, .b = cache, .transB = true};
  const Matmul values{.a = {.dtype = DType::f16, .shape = {8, 4, 1, upTo(4096)}}, .b = cache};
  const auto sizes = [](std::int64_t length) {
    return Operands<Placement>{.b = {.shape = {8, 1, length, 128}}};
  };
  for (const DeviceCaps& caps : {hopper(), apple(), DeviceCaps{}}) {
    EXPECT_FALSE(familiesOverAllSizes(scores, caps, sizes).empty());
    EXPECT_FALSE(familiesOverAllSizes(values, caps, sizes).empty());
  }
}

}  // namespace
}  // namespace wgemm::test

#include "api/one_call.h"
#include "devices.h"

namespace wgemm::test {
namespace {

Plan planWithinLimits(const Problem& problem, const DeviceCaps& caps, const Options& options = {}) {
  const Limits& limits = caps.limits;
  Plan plan = Planner(problem, caps, options).plan();
  for (const Dispatch& dispatch : plan.run.dispatches) {
    EXPECT_LE(dispatch.workgroups, limits.maxComputeWorkgroupsPerDimension);
    for (const Binding& binding : dispatch.bindings) {
      EXPECT_EQ(binding.offset % 256, 0);
      EXPECT_LE(binding.size, limits.maxStorageBufferBindingSize);
      if (binding.slot == Slot::parameters) continue;
      EXPECT_LE(binding.offset + binding.size, plan.bufferBytes[binding.slot]);
    }
  }
  return plan;
}

constexpr Limits kLargeBuffers{.maxBufferSize = std::int64_t{1} << 34};

TEST(Limits, OneWorkgroupTooManyTakesAnotherDispatch) {
  using Counts = std::vector<std::uint32_t>;
  const auto workgroups = [](std::int64_t tiles) {
    const Plan plan = planWithinLimits(matmul(16 * tiles, 16, 1), {}, {"naive:tile=16x16,split=0"});
    Counts counts;
    for (const Dispatch& dispatch : plan.run.dispatches) counts.push_back(dispatch.workgroups);
    return counts;
  };
  EXPECT_EQ(workgroups(65535), Counts{65535});
  EXPECT_EQ(workgroups(65536), (Counts{32768, 32768}));
  EXPECT_EQ(workgroups(65537), (Counts{32769, 32768}));
}

TEST(Limits, EachOperandIsCutAtTheBindingLimit) {
  for (Matmul problem : {matmul(8192, 8, 8192), matmul(8, 8192, 8192), matmul(8192, 8192, 8),
                         matmul(1, 1, 1 << 26)}) {
    for (const bool transposed : {false, true}) {
      if (transposed) {
        std::swap(problem.a.shape[0], problem.a.shape[1]);
        std::swap(problem.b.shape[0], problem.b.shape[1]);
      }
      problem.transA = problem.transB = transposed;
      EXPECT_GT(planWithinLimits(problem, {}).run.dispatches.size(), 1U);
    }
  }
}

TEST(Limits, AnOperandThatFillsItsBindingIsNotCut) {
  EXPECT_EQ(planWithinLimits(matmul(4096, 8192, 8), {}).run.dispatches.size(), 1U);
}

TEST(Limits, APieceMayFillItsBindingIfItStartsThere) {
  Matmul problem = matmul(8, 8192, 8192);
  problem.transB = true;
  const auto dispatches = [&] {
    return Planner(problem, {}, {.kernel = "gemv:split=0"}).plan().run.dispatches.size();
  };
  EXPECT_EQ(dispatches(), 2U);
  problem.b.alignment = 16;
  EXPECT_EQ(dispatches(), 4U);
}

TEST(Limits, LargeImagesAreCutInEitherLayout) {
  const Conv2d nchw{
      .a = {.shape = {2, 256, 512, 512}}, .b = {.shape = {256, 256, 3, 3}}, .pads = {1, 1, 1, 1}};
  const Conv2d nhwc{.a = {.shape = {2, 512, 512, 256}},
                    .b = {.shape = {256, 3, 3, 256}},
                    .layout = Layout::nhwc,
                    .pads = {1, 1, 1, 1}};
  for (const Conv2d& conv : {nchw, nhwc}) {
    EXPECT_GT(planWithinLimits(conv, {.limits = kLargeBuffers}).run.dispatches.size(), 3U);
  }
}

TEST(Limits, SizesPast32BitsSplitOrNameTheLimit) {
  const Matmul problem = matmul(104, 10342400, 21);
  EXPECT_TRUE(failsWith(Planner::tryCreate(problem, {}), ErrorCode::limitExceeded,
                        "maxBufferSize is 268435456"));
  EXPECT_EQ(planWithinLimits(problem, {.limits = kLargeBuffers}).run.outBytes, 4302438400);

  constexpr std::int64_t kHuge = (std::int64_t{1} << 31) - 1;
  const Matmul vast{.a = {.shape = {kHuge, kHuge, kHuge, kHuge}}, .b = {.shape = {kHuge, kHuge}}};
  EXPECT_TRUE(failsWith(Planner::tryCreate(vast, {}), ErrorCode::limitExceeded, "maxBufferSize"));
}

TEST(Limits, ManyWorkgroupsAndLongWorkTakeSeveralDispatches) {
  const Matmul batch{.a = {.shape = {65537, 2, 2}}, .b = {.shape = {65537, 2, 2}}};
  EXPECT_EQ(planWithinLimits(batch, {}).run.dispatches.size(), 2U);
  const Options brief{.kernel = "tiled:split=0", .maxDispatchFlops = 1 << 28};
  EXPECT_EQ(planWithinLimits(matmul(1024, 1024, 1024), {}, brief).run.dispatches.size(), 8U);
}

TEST(Limits, EndlessDispatchesAreRefusedBeforeTheyFillTheMemory) {
  const Matmul batch{.a = {.shape = {1 << 24, 1, 1}}, .b = {.shape = {1 << 24, 1, 1}}};
  const Planner planner(batch, {}, {.kernel = "naive", .maxDispatchFlops = 1});
  EXPECT_TRUE(failsWith(planner.tryPlan(), ErrorCode::limitExceeded, "over 65536 dispatches"));
}

TEST(Limits, TooManyDispatchesNameWhatCutTheWork) {
  const Matmul batch{.a = {.shape = {1 << 17, 1, 1024}}, .b = {.shape = {1 << 17, 1024, 2}}};
  const auto refusal = [&](std::int64_t bindingBytes, std::int64_t flops) {
    const Limits limits{.maxBufferSize = 1 << 30, .maxStorageBufferBindingSize = bindingBytes};
    return Planner(batch, {.limits = limits}, {"naive:split=0", flops}).tryPlan();
  };
  constexpr auto kExceeded = ErrorCode::limitExceeded;
  EXPECT_TRUE(failsWith(refusal(9216, 0), kExceeded, "maxStorageBufferBindingSize from 9216"));
  EXPECT_TRUE(failsWith(refusal(1 << 30, 1), kExceeded, "maxDispatchFlops from 1"));
}

TEST(Limits, AOneCallSignalIsNotRefusedForTheBoundOfItsLength) {
  const Tensor signal{.shape = {1, 1024, 5000}};
  const std::array<AnyProblem, 3> problems{
      Conv1d{.a = signal, .b = {.shape = {1, 3, 1024}}, .filterLayout = FilterLayout::ohwi},
      Conv1d{.a = signal, .b = {.shape = {1, 1024, 3}}},
      ConvTranspose{.a = {.shape = {1, 1, 70000}}, .b = {.shape = {1, 1, 2}}, .stride = {4096}}};
  for (const AnyProblem& problem : problems) {
    DeviceCaps caps;
    caps.limits.maxBufferSize = std::int64_t{1} << 31;
    EXPECT_NO_THROW(Planner(withVaryingRows(problem), caps));
  }
}

}  // namespace
}  // namespace wgemm::test

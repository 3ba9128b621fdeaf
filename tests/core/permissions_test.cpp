// The planner with `splitF32` and `winograd`. The corpus checks their results.
#include "devices.h"

namespace wgemm::test {
namespace {

constexpr Precision kSplit{.splitF32 = true}, kWinograd{.winograd = true};

Conv2d conv3x3(Dim batch, std::int64_t side, std::int64_t channels, Precision precision) {
  Conv2d conv{.a = {.shape = {batch, side, side, channels}},
              .b = {.shape = {channels, 3, 3, channels}},
              .layout = Layout::nhwc,
              .pads = {1, 1, 1, 1},
              .constantB = true};
  conv.precision = precision;
  return conv;
}

Matmul linear(Dim m, std::int64_t n, std::int64_t k, Precision precision) {
  Matmul problem = matmul(m, n, k);
  problem.constantB = true;
  problem.precision = precision;
  return problem;
}

std::string chosenFamily(const AnyProblem& problem, const DeviceCaps& caps = hopper()) {
  return familyOf(Planner(problem, caps).plan().run);
}

std::vector<std::string> labelsOf(const Plan& plan, const Stage& stage) {
  std::vector<std::string> labels;
  labels.reserve(stage.dispatches.size());
  for (const Dispatch& dispatch : stage.dispatches)
    labels.push_back(plan.shaders[dispatch.shader].label);
  return labels;
}

TEST(Permissions, AreUsedOnlyIfGivenAndFaster) {
  EXPECT_EQ(chosenFamily(linear(4096, 4096, 4096, kSplit)), "subgroup_matrix_packed_halves");
  EXPECT_EQ(chosenFamily(linear(4096, 4100, 4096, kSplit)), "subgroup_matrix_halves");
  EXPECT_TRUE(contains(chosenFamily(conv3x3(2, 64, 320, kSplit)), "halves"));
  EXPECT_EQ(chosenFamily(linear(4096, 4096, 4096, {})), "tiled");
  EXPECT_EQ(chosenFamily(linear(256, 256, 256, kSplit)), "tiled");
  EXPECT_EQ(chosenFamily(linear(1, 4096, 4096, kSplit)), "gemv");
  EXPECT_FALSE(contains(chosenFamily(linear(4096, 4096, 4096, kSplit), apple()), "halves"));

  EXPECT_EQ(chosenFamily(conv3x3(2, 64, 320, kWinograd)), "winograd");
  EXPECT_EQ(chosenFamily(conv3x3(2, 64, 320, kWinograd), {}), "winograd");
  EXPECT_EQ(chosenFamily(conv3x3(2, 64, 320, {})), "tiled");
  // Four tiles would read four times the weights.
  EXPECT_EQ(chosenFamily(conv3x3(1, 7, 512, kWinograd)), "tiled");
}

TEST(Permissions, AForcedKernelSaysWhatItLacks) {
  const auto lacks = [](const AnyProblem& problem, const char* kernel, std::string_view words) {
    return failsWith(Planner::tryCreate(problem, hopper(), {.kernel = kernel}),
                     ErrorCode::notApplicable, words);
  };
  EXPECT_TRUE(lacks(conv3x3(1, 8, 8, {}), "winograd", "precision.winograd"));
  EXPECT_TRUE(lacks(linear(8, 8, 8, kWinograd), "winograd", "3x3 convolutions"));
  EXPECT_TRUE(lacks(linear(8, 8, 8, {}), "subgroup_matrix_halves", "precision.splitF32"));
}

TEST(Permissions, ChangeNothingWhereTheyDoNotApply) {
  Conv2d strided = conv3x3(2, 64, 64, {});
  strided.stride = {2, 2};
  strided.a.dtype = strided.b.dtype = DType::f16;
  const Planner plain(strided, hopper());
  strided.precision = {.splitF32 = true, .winograd = true};
  const Planner allowed(strided, hopper());
  EXPECT_EQ(allowed.packing(), plain.packing());
  EXPECT_EQ(allowed.plan().run.kernel, plain.plan().run.kernel);

  EXPECT_EQ(Planner(conv3x3(lengthUpTo(2), 32, 64, kWinograd), hopper()).packing(),
            Planner(conv3x3(2, 32, 64, {}), hopper()).packing());
  EXPECT_EQ(Planner(linear(8, 64, 64, kSplit), {}).packing(),
            Planner(linear(8, 64, 64, {}), {}).packing());
}

TEST(Permissions, WinogradLeavesF16WeightsTheirBlocks) {
  Conv2d conv = conv3x3(8, 64, 256, {});
  conv.a.dtype = conv.b.dtype = DType::f16;
  const Planner plain(conv, hopper());
  conv.precision = kWinograd;
  EXPECT_EQ(Planner(conv, hopper()).packing(), plain.packing());
  EXPECT_EQ(chosenFamily(conv), "subgroup_matrix_packed");
  EXPECT_TRUE(failsWith(Planner::tryCreate(conv, hopper(), {.kernel = "winograd"}),
                        ErrorCode::notApplicable, "packed in blocks"));

  conv.a.dtype = DType::f32;  // This is too wide for the tensor cores.
  EXPECT_EQ(chosenFamily(conv), "winograd");
}

TEST(Permissions, ConstantWeightsArePreparedOnce) {
  const Plan tiles = Planner(conv3x3(2, 64, 320, kWinograd), hopper()).plan();
  EXPECT_EQ(labelsOf(tiles, tiles.pack),
            (std::vector<std::string>{"pack weights", "transform the filters"}));
  EXPECT_EQ(tiles.pack.outBytes, (9 + 36) * 320 * 320 * 4);
  EXPECT_EQ(tiles.run.dispatches.size(), 3U);

  const Plan halves = Planner(linear(4096, 4096, 4096, kSplit), hopper()).plan();
  EXPECT_EQ(
      labelsOf(halves, halves.pack),
      (std::vector<std::string>{"pack weights", "find the weights' maxima", "split the weights"}));
  EXPECT_EQ(halves.pack.outBytes, (4096 + 1 + 4096) * 4096 * 4);
  EXPECT_EQ(labelsOf(halves, halves.run).front(), "find the maxima of a");
  EXPECT_EQ(halves.run.dispatches.size(), 2U);
}

TEST(Permissions, WeightsWithNoRoomForASectionArePreparedAtEachRun) {
  DeviceCaps caps = hopper();
  caps.limits = {};
  const Plan plan = Planner(conv3x3(8, 16, 864, kWinograd), caps).plan();
  EXPECT_EQ(plan.pack.outBytes, 9 * 864 * 864 * 4);

  caps.limits = hopper().limits;
  caps.limits.maxStorageBufferBindingSize = std::int64_t{4096} * 4096 * 4;
  const Plan halves = Planner(linear(4096, 4096, 4096, kSplit), caps).plan();
  EXPECT_EQ(halves.pack.dispatches.size(), 1U);
  EXPECT_EQ(labelsOf(halves, halves.run).at(1), "find the maxima of b");
}

TEST(Permissions, PackedWeightsAreSharedOnlyWithTheSameSections) {
  const auto packingOf = [](const AnyProblem& problem) {
    return Planner(problem, hopper()).packing();
  };
  Matmul batched = linear(7, 64, 32, kSplit);
  batched.a.shape.insert(batched.a.shape.begin(), upTo(5));
  EXPECT_EQ(packingOf(batched), packingOf(linear(upTo(512), 64, 32, kSplit)));
  EXPECT_NE(packingOf(batched), packingOf(linear(7, 64, 32, {})));
  // Its maxima are in another order.
  Matmul gated = batched;
  gated.gated = Gating::halves;
  EXPECT_NE(packingOf(batched), packingOf(gated));

  EXPECT_EQ(packingOf(conv3x3(1, 7, 8, kWinograd)), packingOf(conv3x3(upTo(4), 30, 8, kWinograd)));
  EXPECT_NE(packingOf(conv3x3(1, 7, 8, kWinograd)), packingOf(conv3x3(1, 7, 8, {})));
}

TEST(Permissions, ScratchForAllSizesHasRoomForTheMaxima) {
  Matmul problem = matmul(upTo(4096), 4096, 4096);
  problem.precision = kSplit;
  DeviceCaps caps = hopper();
  caps.implementation = "dawn";
  EXPECT_EQ(chosenFamily(problem, caps), "subgroup_matrix_halves");
}

TEST(Permissions, LeaveACappedProblemItsSplitK) {
  DeviceCaps caps = hopper();
  caps.limits.maxStorageBufferBindingSize = 1 << 27;
  for (const Precision precision : {Precision{}, kSplit, kWinograd}) {
    Conv2d conv = conv3x3(4, 64, 128, precision);
    conv.constantB = false;
    conv.a.sharesOutputBuffer = true;
    constexpr std::int64_t kBytes = 1 << 28;
    EXPECT_TRUE(Planner(conv, caps, {.maxShaders = 4})
                    .tryRun({.a = {.buffer = 1, .bufferBytes = kBytes, .offset = 200 << 20},
                             .b = {.buffer = 2, .bufferBytes = kBytes},
                             .out = {.buffer = 1, .bufferBytes = kBytes}}));
  }
}

TEST(Permissions, TheShadersOfTheirSectionsTakeNoneOfTheCap) {
  const Planner capped(linear(4096, 1024, 1024, kSplit), hopper(), {.maxShaders = 3});
  EXPECT_TRUE(contains(capped.plan().run.kernel, "halves"));
}

TEST(Permissions, WinogradsScratchIsBounded) {
  // Each tile has 36 values for each input and output channel.
  EXPECT_EQ(Planner(conv3x3(2, 64, 320, kWinograd), hopper()).plan().run.scratchBytes,
            2 * 16 * 16 * 36 * (320 + 320) * 4);
  const Planner large(conv3x3(64, 128, 256, kWinograd), hopper(), {.kernel = "winograd"});
  EXPECT_LE(large.scratchBytes(), 256 << 20);
}

TEST(Permissions, WinogradNamesABindingThatIsTooSmallForItsFilters) {
  DeviceCaps caps = hopper();
  caps.limits.maxStorageBufferBindingSize = 9216;
  EXPECT_TRUE(
      failsWith(Planner::tryCreate(conv3x3(1, 8, 8, kWinograd), caps, {.kernel = "winograd"}),
                ErrorCode::notApplicable, "maxStorageBufferBindingSize"));
}

TEST(Permissions, WeightsArePackedWithoutSectionsWhoseShadersDoNotCompile) {
  for (const auto& [problem, family] :
       {std::pair<AnyProblem, std::string>(linear(2048, 2048, 2048, kSplit),
                                           "subgroup_matrix_halves"),
        {conv3x3(32, 56, 128, kWinograd), "winograd"}}) {
    const Planner whole(problem, hopper());
    const Plan plan = whole.plan();
    ASSERT_GT(plan.pack.dispatches.size(), 1U);
    std::vector<Failure> failures{{plan.shaders[plan.pack.dispatches.back().shader].needs, "no"}};
    const Planner bare(problem, hopper(), {family}, failures);
    EXPECT_EQ(bare.plan().pack.dispatches.size(), 1U);
    EXPECT_NE(bare.packing(), whole.packing());

    // The passes that take their place at each run may fail as well.
    const Plan slower = bare.plan();
    failures.push_back({slower.shaders[slower.run.dispatches.front().shader].needs, "no"});
    EXPECT_NE(familyOf(Planner(problem, hopper(), {}, failures).plan().run), family);
  }
}

}  // namespace
}  // namespace wgemm::test

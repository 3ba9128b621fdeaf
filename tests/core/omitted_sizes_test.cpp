// A problem that can be bound at some size answers questions that leave its sizes out.
#include "devices.h"
#include "tune/search.h"
#include "tune/workload.h"

namespace wgemm::test {
namespace {

/// Asks all that may be asked without sizes, and gives the plan.
Plan planWithoutSizes(const Problem& problem) {
  const Planner planner(problem, {});
  const Plan plan = planner.plan();
  EXPECT_GE(planner.scratchBytes(), plan.run.scratchBytes);
  EXPECT_EQ(planner.explain().front().kernel, plan.run.kernel);
  EXPECT_EQ(workloadOf(problem, {}, {}).operands.out.value().shape, plan.run.outShape);
  EXPECT_TRUE(Search(problem, {}, {}).propose(0).has_value());
  return plan;
}

Matmul heads(std::vector<Dim> outStrides) {
  return {.a = {.shape = {8, upTo(128), 32}},
          .b = {.shape = {8, 32, 64}},
          .out = {.strides = std::move(outStrides)}};
}

TEST(OmittedSizes, StridesAreChosenSoThatOutputsStayApart) {
  const Plan plan = planWithoutSizes(heads({upTo(8192), upTo(512), 1}));
  EXPECT_EQ(plan.run.outShape, (Shape{8, 128, 64}));
  EXPECT_EQ(plan.run.outBytes, 8 * 128 * 64 * 4);
}

TEST(OmittedSizes, StridesThatCanBeAtTheirLargestAre) {
  const Plan plan = planWithoutSizes(heads({upTo(65536), upTo(512), 1}));
  EXPECT_EQ(plan.run.outBytes, (7 * 65536 + 127 * 512 + 64) * 4);
}

TEST(OmittedSizes, ASizeShrinksToWhatTheStridesLeaveRoomFor) {
  EXPECT_EQ(planWithoutSizes(heads({4096, 64, 1})).run.outShape, (Shape{8, 64, 64}));
}

TEST(OmittedSizes, ASizeShrinksToWhatABufferHolds) {
  EXPECT_EQ(planWithoutSizes(matmul(upTo(1 << 20), 64, 4096)).run.outShape, (Shape{16384, 64}));
  const Conv2d conv{.a = {.shape = {1, 64, upTo(4096), upTo(4096)}}, .b = {.shape = {8, 64, 7, 7}}};
  EXPECT_EQ(planWithoutSizes(conv).run.outShape, (Shape{1, 8, 1018, 1018}));
}

TEST(OmittedSizes, ASizeShrinksToLeaveRoomForInputsInTheOutputsBuffer) {
  DeviceCaps caps;
  caps.limits.maxBufferSize = caps.limits.maxStorageBufferBindingSize = 1 << 30;
  for (Matmul problem : {matmul(upTo(65000), 4096, 64), matmul(upTo(200000), 1024, 1024)}) {
    problem.a.sharesOutputBuffer = true;
    const Planner planner(problem, caps);
    const Plan plan = planner.plan();
    EXPECT_LE(plan.bufferBytes.out, 1 << 30);
    EXPECT_GT(plan.bufferBytes.out, 1023 << 20);
    EXPECT_GE(planner.scratchBytes(), plan.run.scratchBytes);
  }
}

TEST(OmittedSizes, WhatIsGivenIsNeverChanged) {
  const Planner tall(matmul(upTo(1 << 20), 64, 4096), {});
  EXPECT_TRUE(failsWith(tall.tryPlan({.a = {.shape = {1 << 20, 4096}}}), ErrorCode::limitExceeded,
                        "maxBufferSize"));
  const Planner strided(heads({upTo(8192), upTo(512), 1}), {});
  EXPECT_TRUE(failsWith(strided.tryScratchBytes({.out = {.strides = {32, 64, 1}}}),
                        ErrorCode::invalidArgument, "out.strides"));
}

}  // namespace
}  // namespace wgemm::test

// What the planner does for any operation: see toy_operation.h.
#include <gmock/gmock.h>

#include "devices.h"
#include "plan/operation_planner.h"
#include "problem/footprint.h"
#include "support/fail.h"
#include "toy_operation.h"
#include "tune/search.h"

namespace wgemm::test {
namespace {

std::shared_ptr<const Operation> toyOf(Dim m) { return std::make_shared<toy::Toy>(m, 64); }

/// Each dispatch's label, and its bindings but for the parameters.
std::vector<std::string> describe(const OperationPlanner& planner, const Stage& stage) {
  std::vector<std::string> lines;
  for (const Dispatch& dispatch : stage.dispatches) {
    const std::string& label = planner.shaders()[dispatch.shader].label;
    std::string& line = lines.emplace_back(label.substr(label.find(' ') + 1) + ":");
    for (const auto& [slot, offset, size] : std::span(dispatch.bindings).subspan(1)) {
      line += fmt::format(" {} {}+{}", kSlotNames[static_cast<std::size_t>(slot)], offset, size);
    }
  }
  return lines;
}

Operands<Placement> toyBuffers(std::int64_t m) {
  return {.a = {.buffer = 1, .bufferBytes = m * 256, .shape = {m, 64}},
          .bias = {.buffer = 2, .bufferBytes = 68},
          .out = {.buffer = 3, .bufferBytes = m * 16}};
}

TEST(AnyOperation, PassesHandOnTemporariesThatLieSideBySide) {
  const OperationPlanner planner(toyOf(10), {});
  Operands<Placement> operands = toyBuffers(10);
  operands.scratch = {.buffer = 4, .bufferBytes = 1024, .offset = 512};
  const Stage stage = planner.run(operands);
  // The second pass reads one temporary and writes another, so the two share a binding.
  EXPECT_THAT(describe(planner, stage), testing::ElementsAre("table: bias 0+68 scratch 512+16",
                                                             "rows: a 0+2560 scratch 512+288",
                                                             "store: scratch 512+288 out 0+160"));
  EXPECT_EQ(stage.scratchBytes, 128 + 160);
  EXPECT_EQ(planner.scratchBytes(), stage.scratchBytes);
}

TEST(AnyOperation, IsCutAtTheBindingLimitAndPreparesOnce) {
  const OperationPlanner planner(toyOf(40), {.limits = {.maxStorageBufferBindingSize = 10000}});
  EXPECT_THAT(
      describe(planner, planner.run(toyBuffers(40))),
      testing::ElementsAre("table: bias 0+68 scratch 0+16", "rows: a 0+8192 scratch 0+640",
                           "store: scratch 0+640 out 0+512", "rows: a 8192+2048 scratch 0+256",
                           "store: scratch 0+256 out 512+128"));
}

TEST(AnyOperation, EachPieceKnowsWhereItIsInTheWhole) {
  const OperationPlanner planner(toyOf(40), {.limits = {.maxStorageBufferBindingSize = 10000}});
  const Stage stage = planner.run(toyBuffers(40));
  const auto wordsOf = [&](std::size_t dispatch) {
    const Binding& binding = stage.dispatches.at(dispatch).bindings[0];
    return std::vector(stage.parameters.begin() + binding.offset / 4,
                       stage.parameters.begin() + (binding.offset + binding.size) / 4);
  };
  EXPECT_THAT(wordsOf(1), testing::Contains(7000));
  EXPECT_THAT(wordsOf(3), testing::Contains(7032));
  EXPECT_TRUE(contains(planner.shaders()[1].source, "parameters.row_offset"));
}

TEST(AnyOperation, AnAxisOutsideTheNestIsBoundWhole) {
  LoopNest nest = toy::Toy(10, 64).lower().nest;
  View& x = nest[toy::kX];
  x.strides.back() = 0;
  x.innerSpan = 64;
  EXPECT_EQ(footprint(nest, toy::kX).size(), 10 * 64 * 4);
  // 2,560 bytes do not fit in 2,500 with room to align them, though the starts of the rows would.
  EXPECT_EQ(smallestPiece(
                nest, {.maxStorageBufferBindingSize = 2500, .minStorageBufferOffsetAlignment = 16}),
            (Shape{kNeverCut, 8, kNeverCut, kNeverCut}));
}

TEST(AnyOperation, IsCutFurtherToFitLittleScratch) {
  const OperationPlanner planner(toyOf(upTo(64)),
                                 {.limits = {.maxStorageBufferBindingSize = 8000}});
  Operands<Placement> operands = toyBuffers(30);
  EXPECT_EQ(planner.run(operands).dispatches.size(), 3U);
  operands.scratch = {.buffer = 4, .bufferBytes = planner.scratchBytes()};
  EXPECT_EQ(operands.scratch.bufferBytes, 128 + 16 * 16);
  EXPECT_EQ(planner.run(operands).dispatches.size(), 5U);
}

TEST(AnyOperation, ARowOfBlocksEndsWhereItsBytesDo) {
  // 96 weights would end on 16 bytes, but their three blocks have 102.
  const LoopNest nest = toy::Toy(1, 96).lower().nest;
  EXPECT_EQ(alignmentOf(nest, toy::kW, nest.kAxis()).end, 2);
}

TEST(AnyOperation, GetsAKernelForEachRangeOfSizes) {
  const OperationPlanner planner(toyOf(upTo(1 << 18)), hopper());
  EXPECT_EQ(planner.run(toyBuffers(1)).kernel, "toy:rows=1");
  EXPECT_EQ(planner.run(toyBuffers(1 << 18)).kernel, "toy:rows=256");
  EXPECT_EQ(planner.shaders().size(), 6U);
  EXPECT_EQ(planner.explain().front().kernel, "toy:rows=256");
}

TEST(AnyOperation, TakesOnlyItsOwnFamilies) {
  EXPECT_EQ(OperationPlanner(toyOf(8), {}, {.kernel = "toy:rows=2"}).plan().run.kernel,
            "toy:rows=2");
  const auto tiled = [] { return OperationPlanner(toyOf(8), {}, {.kernel = "tiled"}).plan(); };
  EXPECT_TRUE(failsWith(attempt(tiled), ErrorCode::invalidArgument, "expected one of toy"));
}

TEST(AnyOperation, IsTunedUnderItsOwnKey) {
  Search search(toyOf(1000), hopper(), {.seconds = 1});
  while (const std::optional<std::string> kernel = search.propose(0)) {
    const int rows = std::stoi(kernel->substr(kernel->find('=') + 1));
    search.report({.kernel = *kernel, .seconds = 1 + std::abs(std::log2(rows / 8.0))});
  }
  const TuningEntry entry = search.result();
  EXPECT_EQ(entry.kind, "toy");
  const TuningTable table{.entries = {entry}};
  EXPECT_EQ(OperationPlanner(toyOf(1000), hopper(), {}, {}, table).plan().run.kernel, "toy:rows=8");
  EXPECT_NE(OperationPlanner(toyOf(1000), hopper()).plan().run.kernel, "toy:rows=8");
}

}  // namespace
}  // namespace wgemm::test

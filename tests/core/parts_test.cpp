// Weights in several buffers, as the planner sees them.
#include <nlohmann/json.hpp>
#include <set>

#include "api/internals.h"
#include "api/one_call.h"
#include "devices.h"
#include "support/arithmetic.h"

namespace wgemm::test {
namespace {

constexpr std::int64_t kTokens = 128256, kWidth = 2048;

Matmul vocabulary(Dim m, std::int64_t rowsPerBuffer) {
  return {.a = {.dtype = DType::f16, .shape = {m, kWidth}},
          .b = {.dtype = DType::f16, .shape = {kTokens, kWidth}},
          .transB = true,
          .rowsPerBuffer = rowsPerBuffer};
}

/// Rows of 256 bytes, in parts of 4, 4 and 2.
Matmul tenRows() {
  return {.a = {.shape = {2, 64}}, .b = {.shape = {10, 64}}, .transB = true, .rowsPerBuffer = 4};
}

Operands<Placement> tenRowsPlaced() {
  return {.a = {1, 512}, .b = {.parts = {{2, 1024}, {3, 1024}, {4, 512}}}, .out = {5, 80}};
}

/// Expects the bindings to be valid, and those of b to reach every byte of each of its buffers.
void expectPartsCovered(const Plan& plan, const Limits& limits) {
  std::vector<std::int64_t> covered(plan.partBytes.size());
  for (const Dispatch& dispatch : plan.run.dispatches) {
    const std::size_t part = dispatch.part;
    for (const auto& [slot, offset, size] : dispatch.bindings) {
      if (slot == Slot::parameters) continue;
      EXPECT_EQ(offset % 256, 0);
      EXPECT_LE(size, limits.maxStorageBufferBindingSize);
      EXPECT_LE(offset + size, slot == Slot::b ? plan.partBytes.at(part) : plan.bufferBytes[slot]);
      if (slot == Slot::b && offset <= covered[part])
        covered[part] = std::max(covered[part], offset + size);
    }
  }
  EXPECT_EQ(covered, plan.partBytes);
}

TEST(Parts, AVocabularyRunsAtTheDefaultLimits) {
  EXPECT_TRUE(failsWith(Planner::tryCreate(vocabulary(1, 0), {}), ErrorCode::limitExceeded,
                        "maxBufferSize is 268435456; with rowsPerBuffer"));
  for (const std::int64_t rows : {65536, 64128, 32768, 50001}) {
    const Planner planner(vocabulary(upTo(1024), rows), {});
    for (const std::int64_t m : {1, 7, 1024}) {
      const Operands<Placement> sizes{.a = {.shape = {m, kWidth}}};
      const Plan plan = planner.plan(sizes);
      EXPECT_EQ(plan.run.outShape, (Shape{m, kTokens}));
      ASSERT_EQ(std::ssize(plan.partBytes), ceilDiv(kTokens, rows));
      EXPECT_EQ(plan.partBytes.front(), rows * kWidth * 2);
      EXPECT_EQ(plan.partBytes.back(), ((kTokens - 1) % rows + 1) * kWidth * 2);
      expectPartsCovered(plan, {});
      EXPECT_EQ(planner.explain(sizes).front().kernel, plan.run.kernel);
      EXPECT_LE(plan.run.scratchBytes, planner.scratchBytes());
    }
  }
}

TEST(Parts, ShareOneShaderAndAreCutAtTheBindingLimit) {
  for (const std::int64_t rows : {32768, 65536}) {
    const Plan plan = Planner(vocabulary(1, rows), {}, {.kernel = "gemv:split=0"}).plan();
    EXPECT_EQ(plan.shaders.size(), 1U);
    // A part that fills a binding exactly is not cut.
    EXPECT_EQ(plan.run.dispatches.size() == plan.partBytes.size(), rows == 32768);
  }
}

TEST(Parts, OnePartThatHoldsAllRowsHasTheShadersOfAPlainB) {
  Matmul problem = tenRows();
  problem.rowsPerBuffer = 1000;
  const Plan plan = Planner(problem, {}).plan();
  problem.rowsPerBuffer = 0;
  EXPECT_EQ(plan.partBytes, Shape{2560});
  EXPECT_EQ(plan.shaders.at(0).source, Planner(problem, {}).plan().shaders.at(0).source);
}

TEST(Parts, EachIsBoundAtItsOwnOffset) {
  Operands<Placement> operands = tenRowsPlaced();
  operands.b.parts = {{2, 4096, true, 2048}, {2, 4096, true, 256}, {4, 512}};
  std::vector<Shape> bound;
  for (const Dispatch& dispatch :
       Planner(tenRows(), {}, {"naive:split=0"}).run(operands).dispatches) {
    const Binding& b = *std::ranges::find(dispatch.bindings, Slot::b, &Binding::slot);
    bound.push_back({static_cast<std::int64_t>(dispatch.part), b.offset, b.size});
  }
  EXPECT_EQ(bound, (std::vector<Shape>{{0, 2048, 1024}, {1, 256, 1024}, {2, 0, 512}}));
}

TEST(Parts, ResizingNeedsNoOtherBindings) {
  Matmul problem = tenRows();
  problem.a.shape[0] = upTo(100);
  const Planner planner(problem, {});
  Operands<Placement> operands = tenRowsPlaced();
  operands.a.bufferBytes = 25600;
  operands.out.bufferBytes = 4000;
  operands.scratch = {6, planner.scratchBytes()};
  const auto groupOf = [](const Dispatch& dispatch) {
    Shape group{static_cast<std::int64_t>(dispatch.shader),
                static_cast<std::int64_t>(dispatch.part)};
    for (const auto& [slot, offset, size] : std::span(dispatch.bindings).subspan(1))
      group.insert(group.end(), {offset, size});
    return group;
  };
  std::set<Shape> prepared;
  for (const Dispatch& dispatch : internalsOf(planner).dispatchesAtAnySize(operands))
    prepared.insert(groupOf(dispatch));
  for (const std::int64_t m : {1, 9, 100}) {
    operands.a.shape = {m, 64};
    for (const Dispatch& dispatch : internalsOf(planner).run(operands, Reach::buffer).dispatches)
      EXPECT_TRUE(prepared.contains(groupOf(dispatch))) << m;
  }
}

TEST(Parts, OnlyAPlanThatHasThemIsOfVersion2) {
  Matmul problem = tenRows();
  const std::string parted = toJson(Planner(problem, {}).plan());
  const nlohmann::json json = nlohmann::json::parse(parted);
  EXPECT_EQ(json["version"], 2);
  EXPECT_EQ(json["bufferBytes"]["b"], 0);
  EXPECT_EQ(json["partBytes"].get<Shape>(), (Shape{1024, 1024, 512}));
  EXPECT_TRUE(contains(parted, "\"part\": 2"));

  problem.rowsPerBuffer = 0;
  const std::string plain = toJson(Planner(problem, {}).plan());
  EXPECT_TRUE(contains(plain, "\"version\": 1"));
  EXPECT_FALSE(contains(plain, "\"part"));
}

TEST(Parts, AWrongListNamesTheBuffer) {
  const Planner planner(tenRows(), {}, {"naive:split=2"});
  const auto refuses = [&](std::string_view message, void (*spoil)(Operands<Placement>&)) {
    Operands<Placement> operands = tenRowsPlaced();
    spoil(operands);
    return failsWith(planner.tryRun(operands), ErrorCode::invalidArgument, message);
  };
  using All = Operands<Placement>;
  EXPECT_TRUE(planner.tryRun(tenRowsPlaced()));
  EXPECT_TRUE(
      refuses("b is a list of 2; expected a list of 3, for 10 rows with a rowsPerBuffer of 4",
              [](All& all) { all.b.parts.pop_back(); }));
  EXPECT_TRUE(
      refuses("b is one buffer; expected a list of 3", [](All& all) { all.b = {2, 2560}; }));
  EXPECT_TRUE(refuses("b.offset is 256 beside a list", [](All& all) { all.b.offset = 256; }));
  EXPECT_TRUE(refuses("b[0].buffer is missing", [](All& all) { all.b.parts[0].buffer = 0; }));
  EXPECT_TRUE(refuses("b[2].buffer has 508 bytes; expected at least 512",
                      [](All& all) { all.b.parts[2].bufferBytes = 508; }));
  EXPECT_TRUE(
      refuses("b[1].buffer lacks STORAGE", [](All& all) { all.b.parts[1].storageUsage = false; }));
  EXPECT_TRUE(refuses("b[1].offset is 4", [](All& all) { all.b.parts[1].offset = 4; }));
  EXPECT_TRUE(refuses("b[1].size is 512", [](All& all) { all.b.parts[1].size = 512; }));
  EXPECT_TRUE(refuses("b[2] is in the output's buffer", [](All& all) { all.out.buffer = 4; }));
  EXPECT_TRUE(
      refuses("scratch is in the buffer of b[1]", [](All& all) { all.scratch = {3, 1024}; }));
  EXPECT_TRUE(refuses("a is a list of 3; expected one buffer", [](All& all) { all.a = all.b; }));
  EXPECT_TRUE(refuses("scratch is a list of 3", [](All& all) { all.scratch = all.b; }));

  Matmul plain = tenRows();
  plain.rowsPerBuffer = 0;
  EXPECT_TRUE(
      failsWith(Planner(plain, {}).tryRun(tenRowsPlaced()), ErrorCode::invalidArgument,
                "b is a list of 3; expected one buffer, as the problem has no rowsPerBuffer"));
}

TEST(Parts, WhatCannotBeInPartsSaysWhy) {
  const auto refuses = [](std::string_view message, void (*spoil)(Matmul&)) {
    Matmul problem = tenRows();
    spoil(problem);
    return isRefused(problem, message);
  };
  EXPECT_TRUE(
      refuses("rowsPerBuffer is -1; expected 0 or more", [](Matmul& p) { p.rowsPerBuffer = -1; }));
  EXPECT_TRUE(refuses("rowsPerBuffer is 4; expected transB", [](Matmul& p) {
    p.transB = false;
    p.b.shape = {64, 10};
  }));
  EXPECT_TRUE(refuses("no constantB", [](Matmul& p) { p.constantB = true; }));
  EXPECT_TRUE(refuses("a b of two axes", [](Matmul& p) { p.b.shape = {3, 10, 64}; }));
  EXPECT_TRUE(refuses("plain numbers", [](Matmul& p) { p.b.shape[0] = upTo(10); }));
  EXPECT_TRUE(refuses("no b.sharesOutputBuffer", [](Matmul& p) { p.b.sharesOutputBuffer = true; }));
  EXPECT_TRUE(refuses("gated to be interleaved", [](Matmul& p) { p.gated = Gating::halves; }));
  EXPECT_TRUE(refuses("rowsPerBuffer is 3; expected an even number", [](Matmul& p) {
    p.gated = Gating::interleaved;
    p.rowsPerBuffer = 3;
  }));
  EXPECT_TRUE(failsWith(Planner::tryCreate(vocabulary(1, 65537), {}), ErrorCode::limitExceeded,
                        "b[0] needs 268439552 bytes with a rowsPerBuffer of 65537"));
  EXPECT_TRUE(failsWith(Planner::tryCreate(vocabulary(1, 1), {}), ErrorCode::limitExceeded,
                        "rowsPerBuffer is 1; expected at least 2"));
}

TEST(Parts, TheOneCallHelpersSplitOnlyWhatNoBufferHolds) {
  const auto rowsFor = [](const Matmul& problem, std::int64_t maxBufferSize) {
    return std::get<Matmul>(withPartsThatFit(problem, maxBufferSize)).rowsPerBuffer;
  };
  EXPECT_EQ(rowsFor(vocabulary(1, 0), 256 << 20), 65536);
  EXPECT_EQ(rowsFor(vocabulary(1, 0), 255 << 20), 32768);
  EXPECT_EQ(rowsFor(vocabulary(1, 0), 1 << 30), 0);
  EXPECT_EQ(rowsFor(vocabulary(1, 1000), 256 << 20), 1000);
  EXPECT_EQ(rowsFor(matmul(1, kTokens, kWidth), 256 << 20), 0);
}

}  // namespace
}  // namespace wgemm::test

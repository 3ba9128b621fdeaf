// Tuning tables, and what the planner makes of them.
#include "devices.h"
#include "table/key.h"
#include "table/lookup.h"
#include "tune/search.h"

namespace wgemm::test {
namespace {

const std::string kSmallTile =
    "tiled:tile=32x32x8,block=4x4,vector=4,pad=1,prefetch=0,leave=0,unroll=1";

/// The table that tuning would give if `kernel` won.
TuningTable naming(const std::string& kernel, const Problem& problem, const DeviceCaps& caps,
                   const Operands<Placement>& sizes = {}) {
  Search search(problem, caps, {.sizes = sizes});
  search.report({kernel, 1e-3});
  return {{search.result()}};
}

Planner plannerWith(const TuningTable& table, const Problem& problem, const DeviceCaps& caps) {
  return {problem, caps, {.shippedTuning = false}, {}, table};
}

std::string kernelWith(const TuningTable& table, const Problem& problem, const DeviceCaps& caps) {
  return plannerWith(table, problem, caps).plan().run.kernel;
}

TEST(Tuning, AnEntryServesItsBucketAndNoOther) {
  const TuningTable table = naming(kSmallTile + ",split=3", matmul(1000, 700, 512), hopper());
  EXPECT_EQ(table.entries.at(0).sizes, (std::array<std::int64_t, 4>{1, 1024, 768, 512}));
  for (const Matmul& near : {matmul(1000, 700, 512), matmul(769, 768, 388)}) {
    EXPECT_EQ(kernelWith(table, near, hopper()), kSmallTile + ",split=3");
    EXPECT_EQ(plannerWith(table, near, hopper()).shaders().size(), 2U);
  }
  Matmul transposed = matmul(1000, 700, 512);
  transposed.transA = true;
  transposed.a.shape = {512, 1000};
  for (const Matmul& far : {matmul(1025, 700, 512), matmul(768, 700, 512), matmul(1000, 701, 512),
                            matmul(1000, 704, 512, DType::f16), transposed}) {
    EXPECT_EQ(kernelWith(table, far, hopper()), kernelWith({}, far, hopper()));
  }
}

TEST(Tuning, AnEntryServesItsDeviceAndItsArchitecture) {
  const Matmul problem = matmul(1024, 1024, 1024);
  const TuningTable table = naming(kSmallTile, problem, hopper());
  const auto serves = [&](const auto& change) {
    DeviceCaps caps = hopper();
    change(caps);
    return kernelWith(table, problem, caps) == kSmallTile;
  };
  EXPECT_TRUE(serves([](DeviceCaps& caps) { caps.description = "nvidia-h100"; }));
  EXPECT_TRUE(serves([](DeviceCaps& caps) { caps.description = "NVIDIA H200"; }));
  EXPECT_FALSE(serves([](DeviceCaps& caps) { caps.description = "NVIDIA GeForce RTX 4090"; }));
}

TEST(Tuning, AVaryingSizeFindsTheEntryOfEachBucket) {
  const Matmul problem = matmul(upTo(4096), 1024, 1024);
  const auto rows = [](std::int64_t m) { return Operands<Placement>{.a = {.shape = {m, 1024}}}; };
  TuningTable table = naming(kSmallTile, problem, hopper(), rows(300));
  table.merge(naming("naive:tile=8x8", matmul(5, 1024, 1024), hopper()));
  const Planner planner = plannerWith(table, problem, hopper());
  EXPECT_LE(planner.shaders().size(), Planner::kMaxShaders);
  EXPECT_EQ(planner.plan(rows(384)).run.kernel, kSmallTile);
  EXPECT_EQ(planner.plan(rows(6)).run.kernel, "naive:tile=8x8");
  EXPECT_NE(planner.plan(rows(385)).run.kernel, kSmallTile);
  EXPECT_EQ(planner.explain(rows(300)).front().reason, "the tuning table names it");
}

TEST(Tuning, AnEntryThatNoLongerAppliesIsSkipped) {
  const Matmul problem = matmul(256, 256, 256, DType::f16);
  TuningTable table = naming(kSmallTile, problem, hopper());
  for (const char* stale :
       {"winograd:tile=4x4", "tiled:tile=32x32x8,stages=3", "tiled", "",
        "tiled:tile=512x512x64,block=16x16,pad=1",
        "subgroup_matrix:tile=64x64x32,subgroups=2x2,matrix=16x16x16,bits=16x16,prefetch=0"}) {
    table.entries.at(0).kernel = stale;
    const std::vector<Verdict> verdicts = plannerWith(table, problem, hopper()).explain();
    EXPECT_EQ(verdicts.front().kernel, kernelWith({}, problem, hopper())) << stale;
    EXPECT_TRUE(contains(verdicts.back().reason, "tuning table is skipped")) << stale;
  }
}

TEST(Tuning, AForcedKernelOverrulesTheTable) {
  const Matmul problem = matmul(256, 256, 256);
  const Planner planner(problem, hopper(), {.kernel = "gemv"}, {},
                        naming(kSmallTile, problem, hopper()));
  EXPECT_EQ(familyOf(planner.plan().run), "gemv");
}

TEST(Tuning, TheShippedTableIsUsedUnlessDeclinedOrOverruled) {
  DeviceCaps caps = hopper();
  caps.implementation = "dawn";
  const Matmul problem = matmul(4096, 4096, 4096, DType::f16);
  const auto isTuned = [&](const Options& options) {
    return contains(Planner(problem, caps, options).explain().front().reason, "tuning table");
  };
  EXPECT_TRUE(isTuned({}));
  EXPECT_FALSE(isTuned({.shippedTuning = false}));
  EXPECT_EQ(Planner(problem, caps, {}, {}, naming(kSmallTile, problem, caps)).plan().run.kernel,
            kSmallTile);
}

TEST(Tuning, ATableSurvivesItsJson) {
  TuningTable table = naming(kSmallTile, matmul(64, 64, 64), hopper());
  table.merge(shippedTuning());
  EXPECT_EQ(TuningTable::parse(toJson(table)).entries, table.entries);
  EXPECT_EQ(TuningTable::parse("\xef\xbb\xbf" + toJson(table) + "\r\n").entries, table.entries);
  EXPECT_TRUE(TuningTable::parse(toJson(TuningTable())).entries.empty());
}

TEST(Tuning, MergingReplacesOnlyTheSameKey) {
  TuningTable table = naming(kSmallTile, matmul(64, 64, 64), hopper());
  table.merge(naming(kSmallTile, matmul(64, 64, 64), apple()));
  table.merge(naming("naive:tile=8x8", matmul(60, 64, 64), hopper()));
  ASSERT_EQ(table.entries.size(), 2U);
  EXPECT_EQ(kernelWith(table, matmul(64, 64, 64), hopper()), "naive:tile=8x8");
  EXPECT_EQ(kernelWith(table, matmul(64, 64, 64), apple()), kSmallTile);
}

TEST(Tuning, MergingKeepsTheLastOfEachKeyInOrder) {
  const TuningEntry x{.adapter = "ab", .implementation = "c"};
  const TuningEntry y{.adapter = "a", .implementation = "bc"};
  TuningEntry later = x;
  later.kernel = "later";
  TuningTable table{{y, x}};
  table.merge({{x, y, later}});
  ASSERT_EQ(table.entries.size(), 2U);
  EXPECT_EQ(table.entries[0].adapter, "a");
  EXPECT_EQ(table.entries[1].kernel, "later");
}

TEST(Tuning, CalibrationsAreMergedByKeyAndSurviveTheirJson) {
  const auto calibrated = [](const DeviceCaps& caps, int units) {
    Calibration calibration = calibrationKeyOf(caps);
    calibration.computeUnits = units;
    calibration.launchSeconds = 2.3e-6;
    return TuningTable{.calibrations = {calibration}};
  };
  TuningTable table = calibrated(hopper(), 100);
  EXPECT_EQ(calibrationFor(table, apple()), nullptr);
  table.merge(calibrated(apple(), 8));
  table.merge(calibrated(hopper(), 132));
  ASSERT_EQ(table.calibrations.size(), 2U);
  EXPECT_EQ(calibrationFor(table, hopper())->computeUnits, 132);
  EXPECT_EQ(TuningTable::parse(toJson(table)).calibrations, table.calibrations);
  EXPECT_FALSE(contains(toJson(shippedTuning()), "calibrations"));
  EXPECT_THROW(calibrationFor(calibrated(apple(), -1), apple()), Error);
}

TEST(Tuning, ADamagedTableIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"version": 1, "entries": [)", "t.json is not valid JSON"},
      {"[]", "t.json is no tuning table"},
      {R"({"version": "1", "entries": []})", "t.json: table.version is \"1\"; expected a whole"},
      {R"({"version": 2, "entries": 7})", "t.json has version 2"},
      {R"({"version": 1, "entries": [{"sizes": [1]}]})", "t.json: table.entries[0].sizes"},
      {R"({"version": 1, "entries": [], "calibrations": [{}, {"spread": 0.5}]})",
       "t.json: table.calibrations[1].spread is 0.5; expected 0, or 1 to 100"},
      {R"({"version": 1, "entries": [], "calibrations": [{"bytesPerSecond": "NaN"}]})",
       "calibrations[0].bytesPerSecond is nan"},
      {std::string(100, '['), "t.json nests over 16"}};
  for (const auto& [text, message] : cases) {
    EXPECT_TRUE(
        failsWith(TuningTable::tryParse(text, "t.json"), ErrorCode::invalidArgument, message));
  }
}

}  // namespace
}  // namespace wgemm::test

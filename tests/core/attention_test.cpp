// Attention in the planner: what it refuses, which family it takes, and the memory that it needs.
#include <nlohmann/json.hpp>

#include "core/devices.h"
#include "tune/workload.h"

namespace wgemm::test {
namespace {

struct Heads {
  std::int64_t query = 8, kv = 8, size = 64;
};

Attention attentionOf(Dim queries, Dim keys, Heads heads = {}, DType dtype = DType::f16) {
  const Tensor cache{dtype, {1, heads.kv, keys, heads.size}};
  return {.q = {dtype, {1, heads.query, queries, heads.size}}, .k = cache, .v = cache};
}

TEST(Attention, ErrorsNameTheField) {
  const auto changed = [](const auto& change) {
    Attention attention = attentionOf(4, 6);
    change(attention);
    return attention;
  };
  EXPECT_TRUE(isRefused(attentionOf(4, 6, {8, 3}), "k's 3 heads to divide q's 8"));
  EXPECT_TRUE(isRefused(attentionOf(4, 6, {8, 8, 257}), "a head size from 1 to 256"));
  EXPECT_TRUE(isRefused(attentionOf(4, lengthUpTo(6)), "reads lengths from kvLengths"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.v.shape[2] = 7; }), "agree on the keys"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.q.shape.pop_back(); }), "expected 4 axes"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.mask = Tensor{.shape = {4, 5}}; }),
                        "mask.shape is [4, 5]; expected it to broadcast to"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.mask = Tensor{.shape = {1, 1, 1, 4, 6}}; }),
                        "which is [1, 8, 4, 6]"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.sinks = Tensor{.shape = {2}}; }), "sinks.shape"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.kvLengths = Tensor{.shape = {1}}; }),
                        "kvLengths.dtype is f32; expected i32"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.softcap = -1; }), "softcap is -1"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.softcap = 1e38F; }), "or 0 for none"));
  EXPECT_TRUE(isRefused(changed([](auto& a) { a.window = {-2, 0}; }), "window is [-2, 0]"));
}

TEST(Attention, EachFamilyIsChosenWhereItBelongs) {
  const auto family = [](const Attention& attention, const DeviceCaps& caps) {
    return familyOf(Planner(attention, caps, {.shippedTuning = false}).plan().run);
  };
  const DeviceCaps stock{.vendor = "nvidia"};
  EXPECT_EQ(family(attentionOf(4096, 4096), hopper()), "subgroup_matrix");
  EXPECT_EQ(family(attentionOf(4096, 4096, {}, DType::f32), hopper()), "tiled");
  EXPECT_EQ(family(attentionOf(4096, 4096), stock), "tiled");
  EXPECT_EQ(family(attentionOf(1, 32768, {32, 8, 128}), stock), "decode");
  for (const char* vendor : {"amd", "apple", "intel", ""})
    EXPECT_EQ(family(attentionOf(4096, 4096, {16, 16, 128}), {.vendor = vendor}), "tiled")
        << vendor;
}

TEST(Attention, DecodingSplitsTheKeysAndReadsEachHeadOnce) {
  const Stage stage = Planner(attentionOf(1, 32768, {32, 8, 128}), hopper()).plan().run;
  EXPECT_TRUE(contains(stage.kernel, "heads=1,split=")) << stage.kernel;
  EXPECT_TRUE(contains(stage.kernel, "rows=4")) << stage.kernel;
  EXPECT_EQ(stage.dispatches.size(), 2U);
}

TEST(Attention, ScratchDoesNotGrowWithTheSquare) {
  for (const DeviceCaps& caps : {hopper(), DeviceCaps{}}) {
    const Planner planner(attentionOf(upTo(65536), upTo(65536)), caps);
    // The scores of one head alone would take 16 GiB.
    EXPECT_LE(planner.scratchBytes(), 64 << 20);
  }
}

TEST(Attention, LongWorkTakesSeveralDispatches) {
  constexpr std::int64_t kFlops = std::int64_t{4} * 8 * 4096 * 4096 * 64;
  const Options options{.kernel = "tiled:split=0", .maxDispatchFlops = kFlops / 4};
  EXPECT_EQ(Planner(attentionOf(4096, 4096), {}, options).plan().run.dispatches.size(), 4U);
}

TEST(Attention, ACacheLargerThanABindingIsCut) {
  const DeviceCaps caps;
  const Stage stage = Planner(attentionOf(1, 900'000, {4, 1, 128}), caps).plan().run;
  EXPECT_GT(stage.dispatches.size(), 2U);
  for (const Dispatch& dispatch : stage.dispatches) {
    for (const Binding& binding : dispatch.bindings)
      EXPECT_LE(binding.size, caps.limits.maxStorageBufferBindingSize);
  }
}

TEST(Attention, TakesFewerSlicesWhereABindingCannotHoldTheirSums) {
  DeviceCaps caps = hopper();
  caps.limits.maxStorageBufferBindingSize = 4096;
  caps.limits.minStorageBufferOffsetAlignment = 256;
  const Attention attention = attentionOf(5, 700, {2, 1, 8});
  const Stage stage = Planner(attention, caps, {.kernel = "tiled"}).plan().run;
  EXPECT_GT(stage.dispatches.size(), 2U);
}

TEST(Attention, TwoWorkgroupsOfMatricesShareAUnitWhereTheyFit) {
  const std::string kernel = Planner(attentionOf(4096, 4096, {32, 32}), hopper()).plan().run.kernel;
  EXPECT_TRUE(contains(kernel, "tile=128x64x16,subgroups=4")) << kernel;
}

TEST(Attention, OnlyItsOwnPlansNameItsSlots) {
  const auto bytesOf = [](const AnyProblem& problem) {
    return nlohmann::json::parse(toJson(Planner(problem, {}).plan())).at("bufferBytes");
  };
  EXPECT_EQ(bytesOf(attentionOf(4, 6)).at("k"), 2 * 8 * 6 * 64);
  EXPECT_EQ(bytesOf(matmul(4, 4, 4)).size(), kOperandSlots.size());
}

TEST(Attention, FlopsCountOnlyTheKeysThatAreSeen) {
  Attention attention = attentionOf(4, 4, {1, 1, 1});
  const auto pairs = [&] { return workloadOf(attention, {}, {}).flops / 4; };
  EXPECT_EQ(pairs(), 16);
  attention.causal = true;
  EXPECT_EQ(pairs(), 10);
  attention.window = {1, -1};
  EXPECT_EQ(pairs(), 7);
}

TEST(Attention, MatricesInTheOlderSyntaxGiveWayToPlainTiles) {
  const Attention attention = attentionOf(4096, 4096);
  const Failure failure{Planner(attention, hopper()).shaders().front().needs, "no such overload"};
  EXPECT_EQ(familyOf(Planner(attention, hopper(), {}, {failure}).plan().run), "tiled");
}

}  // namespace
}  // namespace wgemm::test

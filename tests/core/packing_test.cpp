// Which constant weights are packed in blocks, and what the planner makes of them. The corpus
// checks their results.
#include "devices.h"
#include "table/key.h"

namespace wgemm::test {
namespace {

constexpr const char* kPacked = "subgroup_matrix_packed";

Matmul layer(Dim m, std::int64_t n, std::int64_t k, DType dtype = DType::f16) {
  Matmul problem = matmul(m, n, k);
  problem.a.dtype = problem.b.dtype = dtype;
  problem.constantB = true;
  return problem;
}

std::string chosenFamily(const Matmul& problem, const DeviceCaps& caps = hopper()) {
  return familyOf(Planner(problem, caps, {.shippedTuning = false}).plan().run);
}

bool takesBlocks(const Matmul& problem, const DeviceCaps& caps = hopper()) {
  const Options options{.kernel = "subgroup_matrix_packed:tile=16x32x16,subgroups=1x2"};
  return static_cast<bool>(Planner::tryCreate(problem, caps, options));
}

TEST(Packing, LargeProductsLoadTheirWeightsStraightFromStorage) {
  EXPECT_EQ(chosenFamily(layer(4096, 4096, 4096)), kPacked);
  EXPECT_EQ(chosenFamily(layer(upTo(2048), 14336, 3584)), kPacked);
  EXPECT_EQ(chosenFamily(layer(1, 4096, 4096)), "gemv");
}

TEST(Packing, BlocksAreForWholeBlocksOfF16OnADeviceWithMatrices) {
  EXPECT_TRUE(takesBlocks(layer(8, 160, 48)));
  EXPECT_FALSE(takesBlocks(layer(8, 144, 48)));
  EXPECT_FALSE(takesBlocks(layer(8, 96, 48)));
  EXPECT_FALSE(takesBlocks(layer(8, 160, 40)));
  EXPECT_FALSE(takesBlocks(layer(8, 160, 48, DType::bf16)));
  EXPECT_FALSE(takesBlocks(layer(8, 160, 48), {}));
}

TEST(Packing, BlocksTakeNoMoreMemoryThanRows) {
  const Planner blocks(layer(8, 160, 1040), hopper());
  const Planner rows(layer(8, 160, 1040), {});
  EXPECT_EQ(blocks.plan().pack.outBytes, rows.plan().pack.outBytes);
  EXPECT_NE(blocks.packing(), rows.packing());
}

TEST(Packing, BlocksServeEveryProblemWithTheSameWeights) {
  const std::int64_t packing = Planner(layer(1, 256, 64), hopper()).packing();
  Matmul other = layer(upTo(4096), 256, 64);
  other.a.dtype = DType::f32;
  other.gated = Gating::halves;
  EXPECT_EQ(Planner(other, hopper()).packing(), packing);

  DeviceCaps unchecked = hopper();
  unchecked.matrixConfigs.emplace();
  EXPECT_EQ(Planner(other, unchecked).packing(), packing);
}

TEST(Packing, BlocksOfOtherRowsAreNotShared) {
  const Tensor b{DType::f16, {128, 1, 128, 16}};
  const Conv2d conv{
      .a = {DType::f16, {1, 1, 130, 16}}, .b = b, .layout = Layout::nhwc, .constantB = true};
  const Matmul product{.a = {DType::f16, {2, 16}}, .b = b, .transB = true, .constantB = true};
  EXPECT_NE(Planner(conv, hopper()).packing(), Planner(product, hopper()).packing());
}

TEST(Packing, AUsersEntriesForRowsServeBlocks) {
  DeviceCaps caps = hopper();
  caps.limits = {};
  const auto chosenWith = [&](std::int64_t m, const char* kernel) {
    TuningEntry entry = keyOf("f16 along k, f16 along k, to f16", {1, m, 4096, 4096}, caps);
    entry.kernel = kernel;
    return Planner(layer(m, 4096, 4096), caps, {.shippedTuning = false}, {}, {.entries = {entry}})
        .plan()
        .run.kernel;
  };
  EXPECT_TRUE(contains(
      chosenWith(
          1,
          "gemv:rows=1,columns=8,lanes=256x1,depth=1,codes=32,subgroups=0,transposed=0,unroll=1"),
      "columns=8,lanes=256x1"));
  EXPECT_TRUE(contains(chosenWith(4096, "naive:tile=8x8"), "naive"));
}

TEST(Packing, ShippedEntriesForRowsGiveWay) {
  DeviceCaps caps = hopper();
  caps.implementation = "dawn";
  const auto chosen = [&](const Matmul& problem) {
    return Planner(problem, caps).explain().front();
  };
  Matmul problem = layer(16, 28672, 4096);
  EXPECT_TRUE(contains(chosen(problem).kernel, kPacked));
  problem.constantB = false;
  problem.transB = true;
  std::ranges::reverse(problem.b.shape);
  EXPECT_TRUE(contains(chosen(problem).reason, "tun")) << chosen(problem).reason;
}

TEST(Packing, WeightsThatMustBeCutAreStaged) {
  DeviceCaps caps = hopper();
  caps.limits.maxStorageBufferBindingSize = 1 << 27;
  EXPECT_EQ(chosenFamily(layer(1024, 28672, 4096), caps), "subgroup_matrix");

  // These weights fit, but a's rows lie so far apart that K is cut.
  Matmul cut = layer(256, 4096, 4096);
  cut.a.strides = {1, 1 << 15};
  EXPECT_EQ(chosenFamily(cut, caps), "subgroup_matrix");
}

}  // namespace
}  // namespace wgemm::test

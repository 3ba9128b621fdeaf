// The planner on GGUF's blocks, integer products and gated layers. The corpus checks their results.
#include <set>

#include "api/operations.h"
#include "devices.h"

namespace wgemm::test {
namespace {

Matmul blockProduct(BlockFormat blockFormat, Dim m, std::int64_t n, std::int64_t k) {
  const Format& format = formatOf(blockFormat);
  return {.a = {DType::f16, {m, k}},
          .b = {DType::u8, {n, k / format.blockSize * format.blockBytes}},
          .blockFormat = blockFormat};
}

Matmul byteProduct(std::int64_t m, std::int64_t n, std::int64_t k) {
  return {.a = {DType::u8, {m, k}}, .b = {DType::i8, {n, k}}, .transB = true};
}

Matmul withChange(Matmul problem, const auto& change) {
  change(problem);
  return problem;
}

std::string familyFor(const Matmul& problem, const DeviceCaps& caps) {
  return familyOf(Planner(problem, caps).plan().run);
}

DeviceCaps withoutMatrices(DeviceCaps caps) {
  caps.subgroupMatrix = false;
  return caps;
}

TEST(Weights, BlocksAreToldTheirShapes) {
  const Matmul good = blockProduct(BlockFormat::q4_k, 1, 8, 512);
  const auto refused = [&](const auto& change, std::string_view message) {
    return isRefused(withChange(good, change), message);
  };
  EXPECT_TRUE(refused([](Matmul& p) { p.a.shape[1] = 500; },
                      "multiple of 256, the weights in a block of Q4_K"));
  EXPECT_TRUE(refused([](Matmul& p) { p.b.shape[1] = 512; }, "expected rows of 288 bytes"));
  EXPECT_TRUE(refused([](Matmul& p) { p.a.shape[1] = upTo(512); }, "expected a fixed K"));
  EXPECT_TRUE(refused([](Matmul& p) { p.b.dtype = DType::f16; }, "expected u8 blocks"));
  EXPECT_TRUE(refused([](Matmul& p) { p.a.dtype = DType::i8; }, "a.dtype is i8"));
  EXPECT_TRUE(refused([](Matmul& p) { p.transB = true; }, "transB is set with a blockFormat"));
  EXPECT_TRUE(refused([](Matmul& p) { p.quantization.emplace(); }, "only one of them"));
  EXPECT_TRUE(refused([](Matmul& p) { p.blockFormat.reset(); }, "a blockFormat"));
}

TEST(Weights, IntegerOperandsAreToldTheirTypesAndShapes) {
  const auto refused = [](const auto& change, std::string_view message) {
    return isRefused(withChange(byteProduct(3, 5, 16), change), message);
  };
  EXPECT_TRUE(refused([](Matmul& p) { p.b.dtype = DType::f32; }, "both i8 or u8"));
  EXPECT_TRUE(refused([](Matmul& p) { p.integer.aZeroPoint = {DType::i8}; },
                      "aZeroPoint.dtype is i8; expected u8"));
  EXPECT_TRUE(refused([](Matmul& p) { p.integer.aScale = {DType::f32, {5}}; },
                      "expected 3 on axis 0, which is M"));
  EXPECT_TRUE(
      refused([](Matmul& p) { p.integer.bScale = {DType::f32, {3, 5}}; }, "[N], or [..., 1, N]"));
  EXPECT_TRUE(
      refused([](Matmul& p) { p.epilogue.alpha = 2; }, "alpha is set and out.dtype is i32"));
  EXPECT_TRUE(isRefused(withChange(matmul(3, 5, 16), [](Matmul& p) { p.integer.aScale.emplace(); }),
                        "integer.aScale is given and a.dtype is f32"));
}

TEST(Weights, AGatedLayerHalvesItsColumnsInOneDispatch) {
  Matmul problem = blockProduct(BlockFormat::q4_k, 1, 16384, 2048);
  problem.gated = Gating::halves;
  const Stage stage = Planner(problem, hopper()).plan().run;
  EXPECT_EQ(stage.outShape, (Shape{1, 8192}));
  EXPECT_EQ(stage.dispatches.size(), 1U);

  problem.epilogue.bias = {DType::f32, {8192}};
  EXPECT_TRUE(isRefused(problem, "expected 16384 on axis 0, which is N"));
  for (const Dim n : {Dim(7), upTo(8)}) {
    EXPECT_TRUE(isRefused(withChange(matmul(2, n, 4), [](Matmul& p) { p.gated = Gating::halves; }),
                          "a fixed and even N"));
  }
}

TEST(Weights, HalvesThatNoBindingSpansAreToldToInterleave) {
  Matmul problem{.a = {DType::f16, {1, 4096}},
                 .b = {DType::f16, {32768, 4096}},
                 .transB = true,
                 .gated = Gating::halves};
  const Result<Planner> halves = Planner::tryCreate(problem, DeviceCaps{});
  ASSERT_FALSE(halves);
  EXPECT_TRUE(contains(halves.error().what(), "give large gated weights interleaved"));
  problem.gated = Gating::interleaved;
  EXPECT_EQ(Planner(problem, DeviceCaps{}).plan().run.outShape, (Shape{1, 16384}));
}

TEST(Weights, NoTwoFormatsShareATuningKey) {
  std::vector<Matmul> problems;
  for (std::size_t index = 0; index < kBlockFormatNames.size(); ++index)
    problems.push_back(blockProduct(static_cast<BlockFormat>(index), 4, 8, 256));
  for (const std::int64_t bits : {2, 4, 8}) {
    problems.push_back(
        {.a = {DType::f16, {4, 256}},
         .b = {DType::u8, {8, 8, 4 * bits}},
         .quantization = Quantization{.bits = bits, .scales = {DType::f16, {8, 8}}}});
  }
  for (const DType dtype : {DType::f16, DType::bf16, DType::i8, DType::u8})
    problems.push_back(matmul(4, 8, 256, dtype));
  problems.push_back(withChange(problems[0], [](Matmul& p) { p.gated = Gating::halves; }));
  problems.push_back(withChange(problems[0], [](Matmul& p) { p.precision.int8Inputs = true; }));

  std::set<std::string> kinds;
  for (const Matmul& problem : problems) {
    const auto operation = operationOf(problem);
    kinds.insert(operation->tuningKind(operation->map(operation->lower().nest).canonical()));
  }
  EXPECT_EQ(kinds.size(), problems.size());
}

TEST(Weights, InputsAreRoundedOnlyIfAllowedAndFaster) {
  const auto allowed = [](std::int64_t m) {
    return withChange(blockProduct(BlockFormat::q4_0, m, 8192, 2048),
                      [](Matmul& p) { p.precision.int8Inputs = true; });
  };
  const DeviceCaps plain = withoutMatrices(hopper());
  EXPECT_EQ(familyFor(allowed(1024), plain), "int8_inputs");
  EXPECT_EQ(familyFor(blockProduct(BlockFormat::q4_0, 1024, 8192, 2048), plain), "tiled");
  EXPECT_EQ(familyFor(allowed(1), plain), "gemv");
  EXPECT_EQ(familyFor(allowed(1024), hopper()), "subgroup_matrix");
  EXPECT_EQ(familyFor(allowed(1024), withoutMatrices(apple())), "tiled");
}

TEST(Weights, BytesTakeMatricesThenDotProductsThenPlainIntegers) {
  const Matmul problem = byteProduct(2048, 2048, 2048);
  DeviceCaps caps = hopper();
  EXPECT_EQ(familyFor(problem, caps), "tiled");
  const Shader withDots = Planner(problem, caps).shaders().front();
  EXPECT_TRUE(contains(withDots.source, "dot4I8Packed("));
  const Planner without(problem, caps, {}, {{.needs = withDots.needs, .message = "unknown"}});
  EXPECT_FALSE(contains(without.shaders().front().source, "dot4I8Packed("));

  caps.matrixConfigs.value().push_back({DType::i8, DType::i32, 16, 16, 32});
  EXPECT_EQ(familyFor(problem, caps), "subgroup_matrix");
}

TEST(Weights, Bf16ReachesF16MatricesOnlyIfAllowed) {
  Matmul problem = matmul(2048, 2048, 2048, DType::bf16);
  EXPECT_EQ(familyFor(problem, hopper()), "tiled");
  problem.precision.f16Inputs = true;
  EXPECT_EQ(familyFor(problem, hopper()), "subgroup_matrix");
}

TEST(Weights, TheIndexOfATwoBitCodeFits32Bits) {
  constexpr std::int64_t kN = 3 << 17;
  constexpr std::int64_t kK = 1 << 14;
  const Matmul problem{
      .a = {DType::f16, {1, kK}},
      .b = {DType::u8, {kN, kK / 256, 64}},
      .quantization = Quantization{.bits = 2, .scales = {DType::f16, {kN, kK / 256}}}};
  std::int64_t largest = 0;
  for (const Dispatch& dispatch : Planner(problem, hopper()).plan().run.dispatches) {
    for (const Binding& binding : dispatch.bindings) largest = std::max(largest, binding.size);
  }
  EXPECT_GT(largest, 0);
  EXPECT_LE(largest, 1 << 30);
}

}  // namespace
}  // namespace wgemm::test

// Opening and borrowing devices, and the one-call helpers.
#include <algorithm>
#include <numeric>

#include "devices.h"
#include "runtime/adapters.h"

namespace wgemm::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::StartsWith;

TEST(Open, TakesTheBestAdapterAndAllThatItOffers) {
  const auto adapters = gpu::listAdapters();
  ASSERT_FALSE(adapters.empty());
  EXPECT_TRUE(std::ranges::is_partitioned(adapters, [](auto& info) { return info.kind != "cpu"; }));
  const DeviceCaps& offered = adapters.front().caps;
  const DeviceCaps& caps = sharedContext().caps();
  EXPECT_EQ(caps.description, adapters.front().name);
  EXPECT_EQ(caps.shaderF16, offered.shaderF16);
  EXPECT_EQ(caps.subgroups, offered.subgroups);
  EXPECT_EQ(caps.matrixConfigs, offered.matrixConfigs);
  EXPECT_EQ(caps.limits.maxBufferSize, offered.limits.maxBufferSize);
  EXPECT_EQ(caps.limits.maxComputeWorkgroupStorageSize,
            offered.limits.maxComputeWorkgroupStorageSize);
}

TEST(Open, DefaultLimitsAreThoseOfAPage) {
  const DeviceCaps& caps = sharedContext(true).caps();
  EXPECT_FALSE(caps.shaderF16 || caps.subgroups || caps.subgroupMatrix);
  EXPECT_EQ(caps.limits.maxStorageBufferBindingSize, 128 << 20);
  EXPECT_EQ(caps.limits.maxComputeWorkgroupStorageSize, 16384);
  EXPECT_EQ(caps.limits.minStorageBufferOffsetAlignment, 256);
}

TEST(Open, MatchesPartOfANameInEitherCase) {
  const std::string name = gpu::listAdapters().at(0).name;
  std::string part = name.substr(1);
  for (char& letter : part) letter = static_cast<char>(std::toupper(letter));
  EXPECT_EQ(gpu::findAdapter({part}).name, name);
  EXPECT_TRUE(failsWith(Context::tryOpen({"abacus"}), ErrorCode::noAdapter, "abacus"));
  EXPECT_TRUE(failsWith(Context::tryOpen({"abacus"}), ErrorCode::noAdapter, name));
}

TEST(Borrow, NeedsNoAdapter) {
  const Context& owner = sharedContext();
  const Context borrowed(owner.instance(), owner.device());
  EXPECT_EQ(borrowed.caps().shaderF16, owner.caps().shaderF16);
  EXPECT_EQ(borrowed.caps().matrixConfigs, owner.caps().matrixConfigs);
  EXPECT_EQ(borrowed.matmul(Square::host, Square::host).floats(), Square::expected);
}

TEST(OneCall, ManyValuesOfMNeedAHandfulOfPipelines) {
  const Context context(sharedContext().instance(), sharedContext().device());
  const std::vector<float> ones(300LL * 64, 1);
  const auto rows = [&](std::int64_t m) {
    return HostTensor(std::span(ones).first(static_cast<std::size_t>(m) * 64), {m, 64});
  };
  for (std::int64_t m = 1; m <= 300; ++m) {
    const HostResult result = context.matmul(rows(m), rows(64));
    ASSERT_THAT(result.shape, ElementsAre(m, 64));
    ASSERT_THAT(result.floats(), Each(64)) << "M = " << m;
    if (m == 1) {
      EXPECT_LE(context.pipelineCount(), 2) << "it compiled shaders that it did not dispatch";
    }
  }
  EXPECT_LE(context.pipelineCount(), 6);
}

TEST(OneCall, TakesSettingsAnEpilogueAndConstantWeights) {
  const std::vector<float> bias{-6, 1};
  const Matmul settings{
      .transB = true, .constantB = true, .epilogue = {.activation = Activation::relu}};
  const HostResult result = sharedContext().run(
      settings, {.a = Square::host, .b = Square::host, .bias = {bias, {2}}}, {"tiled"});
  EXPECT_THAT(result.floats(), ElementsAre(0, 12, 5, 26));
  EXPECT_THAT(result.kernel, StartsWith("tiled"));
}

TEST(OneCall, TakesAnOddCountOfHalvesWithoutShaderF16) {
  const std::vector<std::uint16_t> halves{toF16(1), toF16(2), toF16(3)};
  const HostResult result = sharedContext(true).matmul({halves, {3, 1}}, {halves, {1, 3}});
  EXPECT_EQ(result.dtype, DType::f16);
  EXPECT_THAT(result.floats(), ElementsAre(1, 2, 3, 2, 4, 6, 3, 6, 9));
}

TEST(OneCall, TakesEmptyTensors) {
  const std::vector<float> none;
  const HostResult empty = sharedContext().matmul({none, {0, 2}}, Square::host);
  EXPECT_THAT(empty.shape, ElementsAre(0, 2));
  EXPECT_TRUE(empty.data.empty());
  EXPECT_THAT(sharedContext().matmul({none, {2, 0}}, {none, {0, 1}}).floats(), ElementsAre(0, 0));
}

TEST(OneCall, Convolves) {
  const std::vector<float> ones(4, 1);
  const HostResult result = sharedContext().conv2d({Square::values, {1, 1, 2, 2}},
                                                   {ones, {1, 1, 2, 2}}, {.pads = {0, 0, 1, 1}});
  EXPECT_THAT(result.shape, ElementsAre(1, 1, 2, 2));
  EXPECT_THAT(result.floats(), ElementsAre(10, 6, 7, 4));
}

TEST(OneCall, TakesQuantizedWeightsAndCutsLongWork) {
  std::vector<float> values(64LL * 200);
  std::iota(values.begin(), values.end(), -5000.F);
  const QuantizedWeights weights = quantize({values, {64, 200}}, {.zeroPoints = true});
  Operands<HostTensor> operands{.a = {values, {200, 64}},
                                .b = weights.b,
                                .scales = weights.scales,
                                .zeroPoints = weights.zeroPoints.value()};
  const Matmul settings{.quantization = Quantization{}};
  const HostResult result = sharedContext().run(settings, operands, {.maxDispatchFlops = 1 << 20});
  operands.out = result;
  EXPECT_TRUE(verify(settings, operands).passed());
}

TEST(OneCall, RefusesDataThatDoesNotFitItsShape) {
  const auto run = [](const Operands<HostTensor>& operands) {
    return sharedContext().tryRun(Matmul{}, operands);
  };
  constexpr auto kInvalid = ErrorCode::invalidArgument;
  HostTensor strided = Square::host;
  strided.strides = {1, 2};
  EXPECT_TRUE(failsWith(run({.a = {Square::values, {3, 2}}, .b = Square::host}), kInvalid,
                        "a.data has 16 bytes; expected 24"));
  EXPECT_TRUE(failsWith(run({.a = Square::host, .b = strided}), kInvalid, "b.strides"));
  EXPECT_TRUE(failsWith(run({.a = Square::host}), kInvalid, "b "));
  EXPECT_TRUE(failsWith(run({.a = Square::host, .b = Square::host, .out = Square::host}), kInvalid,
                        "out is given"));
}

}  // namespace
}  // namespace wgemm::test

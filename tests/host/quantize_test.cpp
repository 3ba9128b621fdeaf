#include <algorithm>
#include <cmath>
#include <limits>

#include "arrays.h"

namespace wgemm::literal {
namespace {

TEST(Quantize, PacksTheLowNibbleFirstAndPadsWithZeroWeights) {
  const auto result = quantize(f32({3, 1}, {-4, 3.5, 0.6F}), {.blockSize = 16});
  EXPECT_EQ(result.b.shape, (Shape{1, 1, 8}));
  EXPECT_EQ(result.b.floats(), (Values{0xf0, 0x89, 0x88, 0x88, 0x88, 0x88, 0x88, 0x88}));
  EXPECT_EQ(result.scales.floats(), Values{0.5});
  EXPECT_FALSE(result.zeroPoints);
}

TEST(Quantize, FitsTheRangeWithZeroPoints) {
  const auto result = quantize(f32({2, 2}, {-3, 12, 30, 0}),
                               {.blockSize = 16, .zeroPoints = true, .transposed = true});
  EXPECT_EQ(result.scales.floats(), (Values{1, 2}));
  const HostArray points = result.zeroPoints.value_or(HostArray{});
  EXPECT_EQ(points.shape, (Shape{2, 1}));
  EXPECT_EQ(points.floats(), (Values{3, 0}));
  EXPECT_EQ(result.b.floats()[0], 0xf0);
  EXPECT_EQ(result.b.floats()[8], 0x0f);
}

TEST(Quantize, LeavesEachWeightWithinHalfAStep) {
  constexpr std::int64_t kDepth = 40;  // Three blocks, the last one partial.
  Values weights;
  Values identity;
  for (int i = 0; i < kDepth * 3; ++i)
    weights.push_back(std::sin(static_cast<float>(i * i)) + 0.3F);
  for (int i = 0; i < kDepth * kDepth; ++i) identity.push_back(i % (kDepth + 1) == 0 ? 1 : 0);
  const HostArray original = f32({kDepth, 3}, weights);
  const HostArray a = f32({kDepth, kDepth}, identity);

  for (const std::int64_t bits : {4, 8}) {
    for (const bool zeroPoints : {false, true}) {
      for (const DType scaleDType : {DType::f32, DType::f16}) {
        const auto result = quantize(
            original,
            {.bits = bits, .blockSize = 16, .zeroPoints = zeroPoints, .scaleDType = scaleDType});
        Operands<HostTensor> operands{
            .a = a, .b = result.b, .scales = result.scales, .out = original};
        if (result.zeroPoints) operands.zeroPoints = *result.zeroPoints;
        const double error =
            verify(Matmul{.quantization = Quantization{.bits = bits}}, operands).maxError;
        EXPECT_EQ(result.scales.dtype, scaleDType);
        EXPECT_LE(error, std::ranges::max(result.scales.floats()) / 2);
        EXPECT_LE(error, 1.5 / static_cast<double>(1 << bits));
      }
    }
  }
}

TEST(Quantize, KeepsZerosZero) {
  const auto result = quantize(f16({1, 1}, {0}), {.bits = 8, .blockSize = 16});
  EXPECT_EQ(result.b.floats(), Values(16, 128));
  EXPECT_EQ(result.scales.dtype, DType::f16);
  EXPECT_EQ(result.scales.floats(), Values{0});
}

TEST(Quantize, RefusesWhatItCannotRepresent) {
  const HostArray weights = f32({1, 2}, {1, 1e6});
  EXPECT_TRUE(isRefused(tryQuantize(weights, {.bits = 3}), "bits is 3"));
  EXPECT_TRUE(isRefused(tryQuantize(weights, {.blockSize = 48}), "blockSize is 48"));
  EXPECT_TRUE(isRefused(tryQuantize(weights, {.scaleDType = DType::u8}), "scaleDType is u8"));
  EXPECT_TRUE(isRefused(tryQuantize(weights, {.scaleDType = DType::f16}), "over 65504"));
  EXPECT_TRUE(isRefused(tryQuantize(f32({2}, {1, 2})), "expected 2 axes"));
  EXPECT_TRUE(isRefused(tryQuantize(f32({1, 2}, {1, std::nanf("")})), "k = 0, n = 1 is nan"));
}

TEST(Quantize, KeepsTheLargestWeightsFinite) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  for (const bool zeroPoints : {false, true}) {
    const auto [codes, scales, points] =
        quantize(f32({2, 1}, {kLargest, -kLargest}), {.blockSize = 16, .zeroPoints = zeroPoints});
    const float zero = points ? points->floats()[0] : 8;
    const auto byte = static_cast<unsigned>(codes.floats()[0]);
    for (const unsigned code : {byte % 16, byte / 16}) {
      const float weight = std::abs((static_cast<float>(code) - zero) * scales.floats()[0]);
      EXPECT_LE(weight, kLargest);
      EXPECT_GT(weight, 0.85F * kLargest);
    }
  }
}

TEST(Quantize, NamesABatchAxis) {
  EXPECT_TRUE(isRefused(tryQuantize(f32({2, 1, 1}, {1, 2})), "no batch axis"));
}

}  // namespace
}  // namespace wgemm::literal

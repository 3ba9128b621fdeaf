#include <cmath>
#include <limits>

#include "arrays.h"

namespace wgemm::literal {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// Whether `out` may be the dot product of a and b.
bool passes(const Matmul& problem, const Values& a, const Values& b, const HostArray& out) {
  return verify(problem, {.a = f32({std::ssize(a)}, a), .b = f32({std::ssize(b)}, b), .out = out})
      .passed();
}

TEST(Bound, ReportsTheWrongOutput) {
  const Verification result = verify(
      Matmul{},
      {.a = f32({2, 1}, {1, 2}), .b = f32({1, 2}, {3, 4}), .out = f32({2, 2}, {3, 4, 6.5, 8})});
  EXPECT_FALSE(result.passed());
  EXPECT_EQ(result.checked, 4);
  EXPECT_EQ(result.failures, 1);
  EXPECT_EQ(result.inexact, 1);
  EXPECT_EQ(result.maxError, 0.5);
  EXPECT_GT(result.maxErrorOverBound, 1);
  EXPECT_EQ(result.worstIndex, 2);
  EXPECT_EQ(result.worstValue, 6.5);
  EXPECT_EQ(result.worstReference, 6);
}

TEST(Bound, IsKPlusSixUnitsOfTheMagnitudeAndHalfAUnitOfTheOutput) {
  // The sum is 1, whose units are 2^-23.
  const Values a(16, 0.25);
  EXPECT_TRUE(passes({}, a, a, f32({}, {1 + 22 * 0x1p-23F})));
  EXPECT_FALSE(passes({}, a, a, f32({}, {1 + 23 * 0x1p-23F})));
}

TEST(Bound, PassesNanOnlyWhereTheReferenceHasOne) {
  const float nan = std::nanf("");
  EXPECT_FALSE(passes({}, {1}, {1}, f32({}, {nan})));
  EXPECT_TRUE(passes({}, {nan}, {1}, f32({}, {nan})));
  EXPECT_TRUE(passes({}, {kInfinity}, {0}, f32({}, {nan})));
  for (std::size_t index = 0; index < kActivationNames.size(); ++index) {
    const Matmul activated{.epilogue = {.activation = static_cast<Activation>(index)}};
    const auto accepts = [&](float out) {
      return verify(activated, {.a = f32({1}, {nan}),
                                .b = f32({1}, {1}),
                                .out = f32({}, {out}),
                                .slopes = f32({}, {3})})
          .passed();
    };
    EXPECT_TRUE(accepts(nan)) << kActivationNames[index];
    EXPECT_FALSE(accepts(0)) << kActivationNames[index];
  }
  EXPECT_FALSE(passes({}, {nan}, {1}, f32({}, {0})));
}

TEST(Bound, AllowsNarrowedInputsOnlyOnRequest) {
  const Values input{1 + 0x1p-12F};
  EXPECT_FALSE(passes({}, input, {1}, f32({}, {1})));
  EXPECT_TRUE(passes({.precision = {.f16Inputs = true}}, input, {1}, f32({}, {1})));
  EXPECT_FALSE(passes({.precision = {.f16Inputs = true}}, input, {1}, f32({}, {1.003F})));
}

TEST(Bound, AllowsF16SumsOnlyOnRequest) {
  const HostArray a = f16({2}, {2048, 1});
  const HostArray b = f16({2}, {1, 1});
  const HostArray stalled = f32({}, {2048});
  EXPECT_FALSE(verify(Matmul{}, {.a = a, .b = b, .out = stalled}).passed());
  EXPECT_TRUE(
      verify(Matmul{.precision = {.f16Sums = true}}, {.a = a, .b = b, .out = stalled}).passed());
}

TEST(Bound, AllowsHalvesToLoseWhatIsFarBelowARowsLargest) {
  const Matmul split{.precision = {.splitF32 = true}};
  const HostArray lost = f32({}, {0});
  EXPECT_FALSE(passes({}, {1, 0x1p-30F}, {0, 1}, lost));
  EXPECT_TRUE(passes(split, {1, 0x1p-30F}, {0, 1}, lost));
  EXPECT_FALSE(passes(split, {1, 0x1p-26F}, {0, 1}, lost));
  // A missing low half is far outside it, at any scale.
  for (const float scale : {0x1p-50F, 1.0F, 0x1p60F}) {
    EXPECT_TRUE(passes(split, {scale * (1 + 0x1p-20F)}, {scale}, f32({}, {scale * scale})));
    EXPECT_FALSE(passes(split, {scale * (1 + 0x1p-18F)}, {scale}, f32({}, {scale * scale})));
  }
}

TEST(Bound, AllowsWinogradTheRoundingOfItsWholeTileAndNoMore) {
  // The filter picks the corner of each patch. Only one input is not 0.
  const auto failures = [](bool winograd, float input, std::size_t at, float output) {
    Values inputs(30);
    Values outputs(8);
    inputs[2] = input;
    outputs[at] = output;
    Conv2d conv;
    conv.precision.winograd = winograd;
    return verify(conv, {.a = f32({1, 1, 3, 10}, inputs),
                         .b = f32({1, 1, 3, 3}, {1, 0, 0, 0, 0, 0, 0, 0, 0}),
                         .out = f32({1, 1, 1, 8}, outputs)})
        .failures;
  };
  // Output 2 is the input itself, and is given as 0 here, so it always counts as one failure.
  EXPECT_EQ(failures(false, 1, 3, 1e-6F), 2);
  EXPECT_EQ(failures(true, 1, 3, 1e-6F), 1);
  EXPECT_EQ(failures(true, 1, 3, 1e-4F), 2);
  EXPECT_EQ(failures(true, 1, 4, 1e-6F), 2);
  // An infinity spoils its own tile, and no other.
  EXPECT_EQ(failures(true, kInfinity, 3, std::nanf("")), 0);
  EXPECT_EQ(failures(true, kInfinity, 4, std::nanf("")), 1);
}

TEST(Bound, AllowsRoundedWeightsOnlyWithF16ActivationsAndScales) {
  const Values scale{1 + 0x1p-10F};
  const HostArray codes = u8({1, 1, 8}, std::vector<std::uint8_t>(8, 15));
  const HostArray out = f32({1}, {fromF16(toF16(7 * scale[0]))});
  const auto accepts = [&](const HostArray& a, const HostArray& scales) {
    return verify(Matmul{}, {.a = a, .b = codes, .scales = scales, .out = out}).passed();
  };
  EXPECT_TRUE(accepts(f16({1}, {1}), f16({1}, scale)));
  EXPECT_FALSE(accepts(f32({1}, {1}), f16({1}, scale)));
  EXPECT_FALSE(accepts(f16({1}, {1}), f32({1}, scale)));
}

TEST(Bound, WantsAnF16OutputRoundedToNearest) {
  EXPECT_TRUE(passes({}, {2049.5}, {1}, f16({}, {2050})));
  EXPECT_FALSE(passes({}, {2049.5}, {1}, f16({}, {2048})));
}

TEST(Bound, WantsInfinityExactlyWhereAnOutputOverflows) {
  EXPECT_TRUE(passes({}, {350}, {200}, f16({}, {kInfinity})));
  EXPECT_FALSE(passes({}, {350}, {200}, f16({}, {-kInfinity})));
  EXPECT_FALSE(passes({}, {65530}, {1}, f16({}, {65504})));
  EXPECT_FALSE(passes({}, {65510}, {1}, f16({}, {kInfinity})));
}

TEST(Bound, AllowsSubnormalsToBeFlushed) {
  EXPECT_TRUE(passes({}, {0x1p-15F}, {1}, f16({}, {0})));
  EXPECT_FALSE(passes({}, {0x1p-13F}, {1}, f16({}, {0})));
  EXPECT_TRUE(
      verify(Matmul{}, {.a = f16({1}, {0x1p-15F}), .b = f16({1}, {1024}), .out = f32({}, {0})})
          .passed());
}

TEST(Bound, KnowsEachActivation) {
  const std::vector<std::pair<Activation, Values>> atMinusOneAndTwo{
      {Activation::none, {-1, 2}},
      {Activation::relu, {0, 2}},
      {Activation::leakyRelu, {-0.25, 2}},
      {Activation::clip, {-0.5, 1.5}},
      {Activation::sigmoid, {0.26894142F, 0.88079708F}},
      {Activation::tanh, {-0.76159416F, 0.96402758F}},
      {Activation::gelu, {-0.15865525F, 1.95449974F}},
      {Activation::geluTanh, {-0.15880801F, 1.95459769F}},
      {Activation::silu, {-0.26894142F, 1.76159416F}},
      {Activation::hardSwish, {-0.33333333F, 1.66666667F}},
      {Activation::elu, {-0.63212056F, 2}},
      {Activation::prelu, {-3, 2}}};
  ASSERT_EQ(atMinusOneAndTwo.size(), kActivationNames.size());
  for (const auto& [activation, right] : atMinusOneAndTwo) {
    SCOPED_TRACE(kActivationNames[static_cast<std::size_t>(activation)]);
    const Matmul problem{
        .epilogue = {.activation = activation, .slope = 0.25, .clipMin = -0.5, .clipMax = 1.5}};
    const auto failures = [&](const Values& out) {
      return verify(problem, {.a = f32({2, 1}, {-1, 2}),
                              .b = f32({1}, {1}),
                              .out = f32({2}, out),
                              .slopes = f32({}, {3})})
          .failures;
    };
    EXPECT_EQ(failures(right), 0);
    EXPECT_EQ(failures({right[0] + 1e-5F, right[1] - 1e-5F}), 2);
  }
}

TEST(Samples, IncludeEveryCorner) {
  const HostArray column = f32({100, 1}, Values(100, 1));
  const HostArray row = f32({1, 50}, Values(50, 1));
  for (const std::size_t corner : {0U, 49U, 4950U, 4999U}) {
    Values out(5000, 1);
    out[corner] = 2;
    const Verification result =
        verify(Matmul{}, {.a = column, .b = row, .out = f32({100, 50}, out)}, 4);
    EXPECT_EQ(result.checked, 4);
    EXPECT_EQ(result.failures, 1);
    EXPECT_EQ(result.worstIndex, corner);
  }
}

TEST(Samples, ReachEveryColumnOfATile) {
  const HostArray column = f32({256, 1}, Values(256, 1));
  const HostArray row = f32({1, 256}, Values(256, 1));
  for (std::size_t wrong = 0; wrong < 16; ++wrong) {
    Values out(65536, 1);
    for (std::size_t i = wrong; i < out.size(); i += 16) out[i] = 2;
    EXPECT_FALSE(
        verify(Matmul{}, {.a = column, .b = row, .out = f32({256, 256}, out)}, 256).passed());
  }
}

}  // namespace
}  // namespace wgemm::literal

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "arrays.h"

namespace wgemm::literal {
namespace {

constexpr float kHidden = -std::numeric_limits<float>::infinity();
constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();

/// One head of size 1.
HostArray sequence(const Values& values) { return f32({1, 1, std::ssize(values), 1}, values); }

/// Whether `out` is the exact result when Q and K are 0, so that each query averages what it sees.
testing::AssertionResult averagesTo(const Attention& attention, const Values& out,
                                    Operands<HostTensor> others = {}) {
  const HostArray q = sequence(Values(out.size()));
  const HostArray k = sequence(Values(4));
  const HostArray v = sequence(counting(4));
  const HostArray result = sequence(out);
  others.q = q;
  others.k = k;
  others.v = v;
  others.out = result;
  return isExact(attention, others);
}

TEST(AttentionReference, WeighsValuesByTheSoftmaxOfScaledScores) {
  // The scores are 2 and 0, and the default scale is 1/2.
  const HostArray q = f32({1, 1, 1, 4}, {1, 1, 1, 0});
  const HostArray k = f32({1, 1, 2, 4}, {3, -2, 1, 9, 1, -1, 0, 9});
  const HostArray v = f32({1, 1, 2, 2}, {1, 0, 0, 1});
  const auto gives = [&](const Attention& attention, double first) {
    const Values out{static_cast<float>(first), static_cast<float>(1 - first)};
    return isExact(attention, {.out = f32({1, 1, 1, 2}, out), .q = q, .k = k, .v = v});
  };
  EXPECT_TRUE(gives({}, 0.7310585786300049));                // 1 / (1 + e^-1)
  EXPECT_TRUE(gives({.scale = -1}, 0.11920292202211755));    // 1 / (1 + e^2)
  EXPECT_TRUE(gives({.softcap = 0.5}, 0.6182232890712005));  // 1 / (1 + e^-(tanh(2) / 2))
}

TEST(AttentionReference, PutsTheLastQueryOnTheLastKeyUnlessGivenAnOffset) {
  EXPECT_TRUE(averagesTo({.causal = true}, {2, 2.5}));
  EXPECT_TRUE(averagesTo({.causal = true, .queryOffset = 0}, {1, 1.5}));
  EXPECT_TRUE(averagesTo({.causal = true, .queryOffset = -1}, {0, 1}));
  EXPECT_TRUE(averagesTo({.causal = true}, {1.5, 2}, {.kvLengths = i32({1}, {3})}));
  EXPECT_TRUE(averagesTo({.causal = true}, {0, 1}, {.kvLengths = i32({1}, {1})}));
}

TEST(AttentionReference, SeesOnlyTheWindow) {
  EXPECT_TRUE(averagesTo({.causal = true, .window = {1, -1}}, {1, 1.5, 2.5, 3.5}));
  EXPECT_TRUE(averagesTo({.causal = true, .window = {1, 2}}, {1, 1.5, 2.5, 3.5}));
  EXPECT_TRUE(averagesTo({.window = {0, 1}}, {1.5, 2.5, 3.5, 4}));
  EXPECT_TRUE(averagesTo({.window = {0, -1}}, {2.5, 3, 3.5, 4}));
}

TEST(AttentionReference, ClampsLengthsAndReadsNothingPastThem) {
  EXPECT_TRUE(averagesTo({.causal = true}, {2, 2.5}, {.kvLengths = i32({1}, {9})}));
  EXPECT_TRUE(averagesTo({}, {0}, {.kvLengths = i32({1}, {-1})}));
  const HostArray stale = f32({2, 1, 3, 1}, {1, 2, kNotANumber, 5, kNotANumber, kNotANumber});
  EXPECT_TRUE(isExact(Attention{}, {.out = f32({2, 1, 1, 1}, {1.5, 5}),
                                    .q = f32({2, 1, 1, 1}, {0, 0}),
                                    .k = stale,
                                    .v = stale,
                                    .kvLengths = i32({2}, {2, 1})}));
}

TEST(AttentionReference, HidesKeysByMasksAndGivesZeroForNone) {
  EXPECT_TRUE(averagesTo({}, {0, 4}, {.mask = u8({2, 4}, {0, 0, 0, 0, 0, 0, 0, 1})}));
  EXPECT_TRUE(averagesTo({}, {0, 2.5}, {.mask = f16({2, 1}, {kHidden, 7})}));
  EXPECT_TRUE(averagesTo({.softcap = 1}, {1}, {.mask = f32({4}, {0, kHidden, kHidden, kHidden})}));
}

TEST(AttentionReference, BroadcastsAMaskAlongTheHeadsAndNotTheBatch) {
  EXPECT_TRUE(isExact(Attention{}, {.out = f32({2, 2, 1, 1}, {1, 1, 3, 3}),
                                    .q = f32({2, 2, 1, 1}, Values(4)),
                                    .k = f32({2, 1, 2, 1}, Values(4)),
                                    .v = f32({2, 1, 2, 1}, {1, 3, 1, 3}),
                                    .mask = u8({2, 1, 1, 2}, {1, 0, 0, 1})}));
}

TEST(AttentionReference, CountsASinkOnlyInTheDenominator) {
  EXPECT_TRUE(averagesTo({}, {2}, {.sinks = f32({1}, {0})}));
  EXPECT_TRUE(averagesTo({.scale = 3, .softcap = 0.25}, {0}, {.sinks = f32({1}, {1000})}));
  EXPECT_TRUE(averagesTo({}, {2.5}, {.sinks = f32({1}, {kHidden})}));
}

TEST(AttentionReference, GivesNeighbouringHeadsTheSameKvHead) {
  const auto passes = [](const Values& out) {
    return verify(Attention{}, {.out = f32({1, 4, 1, 1}, out),
                                .q = f32({1, 4, 1, 1}, Values(4)),
                                .k = f32({1, 2, 1, 1}, Values(2)),
                                .v = f32({1, 2, 1, 1}, {10, 20})})
        .passed();
  };
  EXPECT_TRUE(passes({10, 10, 20, 20}));
  EXPECT_FALSE(passes({10, 20, 10, 20}));
}

TEST(AttentionReference, TakesScoresPastTheRangeOfF16) {
  const auto passes = [](float out) {
    return verify(Attention{}, {.out = f16({1, 1, 1, 1}, {out}),
                                .q = f16({1, 1, 1, 64}, Values(64, 200)),
                                .k = f16({1, 1, 2, 64}, Values(128, 200)),
                                .v = f16({1, 1, 2, 1}, {1, 3})})
        .passed();
  };
  EXPECT_TRUE(passes(2));
  EXPECT_FALSE(passes(0));
  EXPECT_FALSE(passes(kNotANumber));
}

TEST(AttentionReference, FollowsStrides) {
  // V is [B, S, H, D] in memory.
  const HostArray stored = f32({1, 2, 2, 1}, {1, 10, 3, 30});
  HostTensor v = stored;
  v.strides = {4, 1, 2, 1};
  EXPECT_TRUE(
      isExact(Attention{},
              {.out = f32({1, 2, 1, 1}, {2, 20}), .q = f32({1, 2, 1, 1}, {0, 0}), .k = v, .v = v}));
}

TEST(AttentionReference, NamesOperandsThatDoNotFit) {
  const HostArray three = f32({1, 3, 2, 1}, Values(6));
  const HostArray two = f32({1, 2, 2, 1}, Values(4));
  const auto with = [&](Slot slot, const HostArray& operand) {
    Operands<HostTensor> operands{.out = three, .q = three, .k = three, .v = three};
    operands[slot] = operand;
    return tryVerify(Attention{}, operands);
  };
  EXPECT_TRUE(isRefused(with(Slot::k, two), "q has 3 heads and k has 2"));
  EXPECT_TRUE(isRefused(with(Slot::v, two), "v.shape is [1, 2, 2, 1]; expected [1, 3, 2, 1]"));
  EXPECT_TRUE(isRefused(with(Slot::out, two), "out.shape is [1, 2, 2, 1]"));
  EXPECT_TRUE(isRefused(with(Slot::mask, u8({3}, {1, 1, 1})), "mask.shape is [3]"));
  EXPECT_TRUE(isRefused(with(Slot::sinks, f32({2}, {0, 0})), "sinks.shape is [2]"));
  EXPECT_TRUE(isRefused(with(Slot::kvLengths, f32({1}, {1})), "kvLengths.dtype is f32"));
}

/// What a kernel may do, and what a faulty one does.
enum class Variant : std::uint8_t {
  plain,
  f16Weights,
  causalFromTheTop,
  interleavedHeads,
  softcapAfterMask,
  droppedKey,
  ignoredSink,
  staleSums,
};

/// Causal attention on random data with every feature, and an online softmax in f32 to compute it.
class Simulation {
 public:
  static constexpr std::int64_t kHeads = 4, kKvHeads = 2, kQueries = 3, kHeadSize = 16;

  /// Q and K are up to `magnitude`.
  Simulation(DType dtype, std::int64_t keys, float magnitude, float softcap)
      : problem_{.causal = true, .softcap = softcap},
        keys_(keys),
        q_(draw(dtype, {1, kHeads, kQueries, kHeadSize}, magnitude)),
        k_(draw(dtype, {1, kKvHeads, keys, kHeadSize}, magnitude)),
        v_(draw(dtype, {1, kKvHeads, keys, kHeadSize}, 1)),
        mask_(draw(dtype, {keys}, 2)),
        sinks_(draw(dtype, {kHeads}, 3)) {}

  [[nodiscard]] Verification check(Variant variant, std::int64_t samples = 0) const {
    Values out;
    for (std::int64_t row = 0; row < kHeads * kQueries; ++row) {
      for (const float value : rowOf(row, variant)) out.push_back(value);
    }
    return verify(problem_,
                  {.out = f32(q_.array.shape, out),
                   .q = q_.array,
                   .k = k_.array,
                   .v = v_.array,
                   .mask = mask_.array,
                   .sinks = sinks_.array},
                  samples);
  }

 private:
  struct Drawn {
    float operator[](std::int64_t index) const { return values[static_cast<std::size_t>(index)]; }

    HostArray array;
    Values values = array.floats();
  };

  Drawn draw(DType dtype, const Shape& shape, float magnitude) {
    Values values(std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
    for (float& value : values) value = (static_cast<float>(random_()) * 0x1p-30F - 1) * magnitude;
    return {dtype == DType::f16 ? f16(shape, values) : f32(shape, values)};
  }

  [[nodiscard]] float logitOf(std::int64_t row, std::int64_t line, Variant variant) const {
    float score = 0;
    for (std::int64_t d = 0; d < kHeadSize; ++d)
      score += q_[row * kHeadSize + d] * k_[line * kHeadSize + d];
    score /= std::sqrt(static_cast<float>(kHeadSize));
    const auto capped = [cap = problem_.softcap](float x) {
      return cap == 0 ? x : cap * std::tanh(x / cap);
    };
    const float added = mask_[line % keys_];
    return variant == Variant::softcapAfterMask ? capped(score + added) : capped(score) + added;
  }

  [[nodiscard]] Values rowOf(std::int64_t row, Variant variant) const {
    using enum Variant;
    const std::int64_t head = row / kQueries;
    const std::int64_t kvHead =
        variant == interleavedHeads ? head % kKvHeads : head / (kHeads / kKvHeads);
    const std::int64_t last = row % kQueries + (variant == causalFromTheTop ? 0 : keys_ - kQueries);
    float top = sinks_[head];
    float total = variant == ignoredSink ? 0 : 1;
    Values sums(kHeadSize);
    for (std::int64_t key = 0; key <= last; ++key) {
      if (variant == droppedKey && key == keys_ / 2) continue;
      const std::int64_t line = kvHead * keys_ + key;
      const float logit = logitOf(row, line, variant);
      const float raised = std::max(top, logit);
      const float decay = std::exp(top - raised);
      const float weight = std::exp(logit - raised);
      const float factor = variant == f16Weights ? fromF16(toF16(weight * 64)) / 64 : weight;
      top = raised;
      total = total * decay + weight;
      std::int64_t at = line * kHeadSize;
      for (float& sum : sums) sum = sum * (variant == staleSums ? 1 : decay) + factor * v_[at++];
    }
    for (float& sum : sums) sum /= total;
    return sums;
  }

  std::minstd_rand random_;
  Attention problem_;
  std::int64_t keys_;
  Drawn q_, k_, v_, mask_, sinks_;
};

TEST(AttentionBound, AcceptsAnOnlineSoftmaxInF32) {
  for (const std::int64_t keys : {3, 40, 700}) {
    for (const float magnitude : {1e-3F, 1.0F, 8.0F, 200.0F}) {
      for (const float softcap : {0.0F, 30.0F}) {
        SCOPED_TRACE(testing::Message() << keys << " keys, " << magnitude << ", " << softcap);
        EXPECT_TRUE(
            Simulation(DType::f32, keys, magnitude, softcap).check(Variant::plain).passed());
        EXPECT_TRUE(
            Simulation(DType::f16, keys, magnitude, softcap).check(Variant::f16Weights).passed());
      }
    }
  }
}

TEST(AttentionBound, RefusesEachPlausibleFault) {
  using enum Variant;
  for (const DType dtype : {DType::f32, DType::f16}) {
    const Simulation simulation(dtype, 200, 2, 5);
    ASSERT_TRUE(simulation.check(plain).passed());
    for (const Variant fault : {causalFromTheTop, interleavedHeads, softcapAfterMask, droppedKey,
                                ignoredSink, staleSums}) {
      SCOPED_TRACE(testing::Message() << "fault " << static_cast<int>(fault) << " in "
                                      << kDTypeNames[static_cast<std::size_t>(dtype)]);
      EXPECT_FALSE(simulation.check(fault).passed());
      EXPECT_FALSE(simulation.check(fault, 64).passed());
    }
  }
}

TEST(AttentionBound, AllowsF16WeightsOnlyWithF16Inputs) {
  EXPECT_FALSE(Simulation(DType::f32, 40, 1, 0).check(Variant::f16Weights).passed());

  const auto passes = [](const Attention& attention, float out) {
    const HostArray zero = sequence({0});
    return verify(attention, {.out = sequence({out}), .q = zero, .k = zero, .v = sequence({1})})
        .passed();
  };
  EXPECT_FALSE(passes({}, 1.001F));
  EXPECT_FALSE(passes({.precision = {.f16Sums = true}}, 1.001F));
  EXPECT_TRUE(passes({.precision = {.f16Inputs = true}}, 1.001F));
  EXPECT_FALSE(passes({.precision = {.f16Inputs = true}}, 1.003F));
}

TEST(AttentionBound, GrowsWithTheKeysThatAreSeenAndNotWithTheCache) {
  Values values(50000);
  values[0] = 2;
  const HostArray cache = sequence(values);
  const auto passes = [&](float out) {
    return verify(Attention{}, {.out = sequence({out}),
                                .q = sequence({0}),
                                .k = cache,
                                .v = cache,
                                .kvLengths = i32({1}, {2})})
        .passed();
  };
  EXPECT_TRUE(passes(1 + 2e-5F));
  EXPECT_FALSE(passes(1 + 4e-5F));
}

TEST(AttentionBound, StaysTightBesideTheLeastFiniteMask) {
  constexpr float kLeast = std::numeric_limits<float>::lowest();
  const auto passes = [](const Values& mask, float out) {
    const HostArray v = sequence({1, 3, 1000});
    return verify(
               Attention{},
               {.out = sequence({out}), .q = sequence({0}), .k = v, .v = v, .mask = f32({3}, mask)})
        .passed();
  };
  EXPECT_TRUE(passes({0, 0, kLeast}, 2));
  EXPECT_FALSE(passes({0, 0, kLeast}, 2.001F));
  // Such a mask alone rounds the scores away, and all that is known is the values' range.
  EXPECT_TRUE(passes({kLeast, kLeast, kLeast}, 1000));
  EXPECT_FALSE(passes({kLeast, kLeast, kLeast}, 1001));
}

TEST(AttentionBound, PassesNanOnlyWhereTheReferenceHasOne) {
  const auto passes = [](const Values& k, const Values& out) {
    return verify(Attention{.causal = true}, {.out = sequence(out),
                                              .q = sequence({1, 1}),
                                              .k = sequence(k),
                                              .v = sequence({5, 5})})
        .passed();
  };
  EXPECT_TRUE(passes({0, kNotANumber}, {5, kNotANumber}));
  EXPECT_FALSE(passes({0, kNotANumber}, {5, 5}));
  EXPECT_FALSE(passes({0, kNotANumber}, {kNotANumber, kNotANumber}));
}

}  // namespace
}  // namespace wgemm::literal

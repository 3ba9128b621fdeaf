#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "program.h"

namespace wgemm::cli {
namespace {

/// Unless a test says otherwise, Q and K are 0 and V is (1, 2, 3, 4) in heads of size 1, so that
/// each query averages the values that it sees.
class AttentionOnFiles : public Program {
 protected:
  AttentionOnFiles() {
    writeSequence("q.npy", {0, 0});
    writeSequence("k.npy", {0, 0, 0, 0});
    writeSequence("v.npy", {1, 2, 3, 4});
  }

  void writeFloats(const std::string& name, const std::string& shape, const Values& values) const {
    write(name, npy("<f4", shape, bytesOf(values)));
  }

  void writeSequence(const std::string& name, const Values& values) const {
    writeFloats(name, fmt::format("1, 1, {}, 1", values.size()), values);
  }

  void writeInt64(const std::string& name, const std::string& shape,
                  const std::vector<std::int64_t>& values) const {
    write(name, npy("<i8", shape, bytesOf(values)));
  }

  testing::AssertionResult gives(const std::string& options, const Values& expected) {
    if (!succeeds(kCall + "--verify " + options)) return testing::AssertionFailure() << err;
    const Values found = load("y.npy").floats();
    // WGSL's division may be off by 2.5 units in the last place.
    const auto isClose = [](float x, float y) { return std::abs(x - y) <= 0x1p-21F * std::abs(y); };
    return testing::AssertionResult(std::ranges::equal(found, expected, isClose))
           << fmt::format("{} gives {}", options, found);
  }

  static inline const std::string kCall = "attention q.npy k.npy v.npy -o y.npy ";
};

TEST_F(AttentionOnFiles, AlignsTheCausalMaskAndNamesTheKernel) {
  for (const std::string family : {"tiled", "decode"}) {
    EXPECT_TRUE(gives("--causal --kernel " + family, {2, 2.5}));
    EXPECT_TRUE(contains(err, "kernel: " + family));
    EXPECT_TRUE(contains(err, "verified"));
    EXPECT_FALSE(contains(err, "warning"));
    EXPECT_EQ(out, "");
  }
  EXPECT_EQ(load("y.npy").shape, (Shape{1, 1, 2, 1}));
  EXPECT_TRUE(gives("--causal --query-offset 0", {1, 1.5}));
}

TEST_F(AttentionOnFiles, TakesWindowsAndNegativeNumbers) {
  writeSequence("q.npy", Values(4));
  EXPECT_TRUE(gives("--causal --window 1,-1", {1, 1.5, 2.5, 3.5}));
  EXPECT_TRUE(gives("--window -1,0 --query-offset -2 --scale -1", {0, 0, 1, 1.5}));
}

TEST_F(AttentionOnFiles, ReadsLengthsOfEitherWidth) {
  write("three.npy", npy("<i4", "1,", bytesOf<std::int32_t>({3})));
  EXPECT_TRUE(gives("--causal --kv-lengths three.npy", {1.5, 2}));
  writeInt64("one.npy", "", {1});
  EXPECT_TRUE(gives("--causal --kv-lengths one.npy", {0, 1}));
  EXPECT_FALSE(contains(err, "warning"));
}

TEST_F(AttentionOnFiles, ClampsALengthThatWouldWrap) {
  writeInt64("l.npy", "1,", {(std::int64_t{1} << 32) + 1});
  EXPECT_TRUE(gives("--causal --kv-lengths l.npy", {2, 2.5}));
  EXPECT_TRUE(contains(err, "warning: --kv-lengths is outside 0 to 4 at entry 0, and counts as 4"));
}

TEST_F(AttentionOnFiles, IgnoresAStaleCache) {
  const float nan = std::nanf("");
  writeSequence("k.npy", {1, 2, nan, nan});
  writeSequence("v.npy", {1, 2, nan, nan});
  writeInt64("l.npy", "1,", {2});
  EXPECT_TRUE(gives("--kv-lengths l.npy", {1.5, 1.5}));
}

TEST_F(AttentionOnFiles, AddsTheMaskAfterTheSoftcap) {
  writeSequence("k.npy", {0, 0});
  writeSequence("v.npy", {1, 1000});
  write("m.npy", npy("<f8", "2,", bytesOf<double>({0, -std::numeric_limits<double>::infinity()})));
  EXPECT_TRUE(gives("--mask m.npy --softcap 1", {1, 1}));
}

TEST_F(AttentionOnFiles, GivesZeroForAFullyMaskedRow) {
  write("m.npy", npy("|b1", "2, 4", {0, 0, 0, 0, 0, 0, 0, 1}));
  EXPECT_TRUE(gives("--mask m.npy", {0, 4}));
  EXPECT_FALSE(contains(err, "note"));
}

TEST_F(AttentionOnFiles, ReadsAMaskAndLengthsFromSafetensors) {
  write("t.safetensors", safetensors(R"({
      "attention_mask": {"dtype": "I64", "shape": [1, 4], "data_offsets": [0, 32]},
      "lengths": {"dtype": "I64", "shape": [1], "data_offsets": [32, 40]}})",
                                     bytesOf<std::int64_t>({0, 1, 1, 1, 3})));
  EXPECT_TRUE(
      gives("--mask t.safetensors:attention_mask --kv-lengths t.safetensors:lengths", {2.5, 2.5}));
  EXPECT_TRUE(contains(err, "attention_mask: converted from int64 to bool"));
}

TEST_F(AttentionOnFiles, GroupsNeighbouringHeadsAndCountsTheirSinks) {
  writeFloats("q.npy", "1, 4, 1, 1", Values(4));
  writeFloats("k.npy", "1, 2, 1, 1", Values(2));
  writeFloats("v.npy", "1, 2, 1, 1", {10, 20});
  EXPECT_TRUE(gives("", {10, 10, 20, 20}));
  writeFloats("s.npy", "4,", {0, -1000, -1000, 0});
  EXPECT_TRUE(gives("--sinks s.npy --out-dtype f16 --default-limits", {5, 10, 20, 10}));
  EXPECT_EQ(load("y.npy").dtype, DType::f16);
}

TEST_F(AttentionOnFiles, MatchesAMasksAxesFromTheLast) {
  writeFloats("q.npy", "2, 2, 1, 1", Values(4));
  writeFloats("k.npy", "2, 2, 2, 1", Values(8));
  writeFloats("v.npy", "2, 2, 2, 1", {1, 3, 1, 3, 1, 3, 1, 3});
  writeInt64("m.npy", "2, 1, 1, 2", {1, 0, 0, 1});
  EXPECT_TRUE(gives("--mask m.npy", {1, 1, 3, 3}));
  EXPECT_FALSE(contains(err, "warning"));

  writeInt64("m.npy", "2, 1, 2", {1, 0, 0, 1});
  EXPECT_TRUE(gives("--mask m.npy", {1, 3, 1, 3}));
  EXPECT_TRUE(contains(err, "warning: --mask is [2, 1, 2], so its first axis counts the heads"));
  writeInt64("m.npy", "2, 2", {1, 0, 0, 1});
  EXPECT_TRUE(isRefused(kCall + "--mask m.npy", "for the batch, save it as [2, 1, 1, 2]"));
}

TEST_F(AttentionOnFiles, KeepsScoresPastTheRangeOfF16) {
  const auto halves = [](std::size_t count, float value) {
    return bytesOf(std::vector(count, toF16(value)));
  };
  write("q.npy", npy("<f2", "1, 1, 1, 64", halves(64, 200)));
  write("k.npy", npy("<f2", "1, 1, 2, 64", halves(128, 200)));
  write("v.npy", npy("<f2", "1, 1, 2, 64", halves(64, 1) + halves(64, 3)));
  EXPECT_TRUE(gives("", Values(64, 2)));
  EXPECT_EQ(load("y.npy").dtype, DType::f16);
}

TEST_F(AttentionOnFiles, AgreesWithFloat64OnRowsPastASubgroup) {
  Values values(std::size_t{40} * 64);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i * i));
  writeFloats("x.npy", "1, 1, 40, 64", values);
  ASSERT_TRUE(succeeds("attention x.npy x.npy x.npy -o y.npy --causal --verify"));
  EXPECT_TRUE(contains(err, "verified"));
}

TEST_F(AttentionOnFiles, NamesWhatDoesNotFit) {
  write("y.npy", "earlier");
  write("m.npy", npy("|b1", "2, 3", std::string(6, 1)));
  EXPECT_TRUE(isRefused(kCall + "--mask m.npy", "mask.shape is [2, 3]"));
  EXPECT_TRUE(contains(err, "broadcast to [batch, heads, queries, keys], which is [1, 1, 2, 4]"));
  writeInt64("m.npy", "4,", {0, 0, -10000, 0});
  EXPECT_TRUE(isRefused(kCall + "--mask m.npy", "m.npy: it holds -10000; expected only 0 and 1"));
  EXPECT_TRUE(isRefused(kCall + "--kv-lengths v.npy", "v.npy: it holds float32; expected lengths"));
  EXPECT_TRUE(isRefused(kCall + "--window -2,0", "--window is \"-2,0\""));
  EXPECT_TRUE(isRefused(kCall + "--softcap -1", "softcap is -1"));
  EXPECT_TRUE(isRefused(kCall + "--kernel gemv", "subgroup_matrix, tiled, decode"));
  EXPECT_TRUE(isRefused(kCall + "--bias v.npy", "\"--bias\" is no option"));
  EXPECT_TRUE(isRefused("attention a.npy k.npy v.npy -o y.npy", "q.shape is [2, 3]; expected 4"));

  writeFloats("q.npy", "1, 3, 1, 1", Values(3));
  writeFloats("k.npy", "1, 2, 1, 1", Values(2));
  EXPECT_TRUE(isRefused("attention q.npy k.npy k.npy -o y.npy", "k's 2 heads to divide q's 3"));
  EXPECT_EQ(readText(path("y.npy")), "earlier");
}

TEST_F(AttentionOnFiles, WarnsOfWhatHasNoEffectOrAnUnlikelyOne) {
  writeFloats("m.npy", "4,", {1, 1, 0, 0});
  ASSERT_TRUE(succeeds(kCall + "--mask m.npy --query-offset 0 --f16-sums"));
  EXPECT_TRUE(contains(err, "warning: --query-offset has no effect"));
  EXPECT_TRUE(contains(err, "warning: --f16-sums has no effect"));
  EXPECT_TRUE(contains(err, "warning: --mask holds floats that are 0 or 1"));
}

TEST_F(Program, SketchesEveryOperandOfAttention) {
  ASSERT_TRUE(succeeds(
      "emit attention 2x6x5x7x8 --kv-heads 3 --v-head-size 4 --vary keys=64 --mask bool --json"));
  EXPECT_EQ(nlohmann::json::parse(out).at("run").at("outShape"), (nlohmann::json{2, 6, 5, 4}));

  ASSERT_TRUE(
      succeeds("explain attention 2x6x5x7x8 --kv-heads 3 --kv-dtype f16 --mask half --mask-shape "
               "6x1x7 --sinks --kv-lengths --vary keys=64 --window -1,3 --json"));
  const nlohmann::json problem = nlohmann::json::parse(out).at("problem");
  const nlohmann::json keys = problem.at("k").at("shape").at(2);
  EXPECT_EQ(keys.at("upTo"), 64);
  EXPECT_EQ(problem.at("v").at("shape"), (nlohmann::json{2, 3, keys, 8}));
  EXPECT_EQ(problem.at("v").at("dtype"), "f16");
  EXPECT_EQ(problem.at("mask").at("shape"), (nlohmann::json{6, 1, keys}));
  EXPECT_EQ(problem.at("sinks").at("shape"), nlohmann::json::array({6}));
  EXPECT_EQ(problem.at("kvLengths").at("shape"), nlohmann::json::array({2}));
  EXPECT_EQ(problem.at("window"), (nlohmann::json{-1, 3}));
}

TEST_F(Program, ExplainsAttentionOrWhatIsWrongWithIt) {
  ASSERT_TRUE(succeeds("explain attention 1x8x1x512x64 --kv-heads 2 --causal"));
  for (const char* words : {"attention 1x8x1x512x64 f32, 2 KV heads, causal", "Chosen:", "decode",
                            "tiled", "subgroup_matrix"}) {
    EXPECT_TRUE(contains(out, words));
  }
  EXPECT_TRUE(isRefused("explain attention 8x512x64", "expected BxHxSQxSKVxD"));
  EXPECT_TRUE(isRefused("explain attention 1x8x1x9x4 --kv-heads 3", "3 heads to divide q's 8"));
  EXPECT_TRUE(isRefused("explain attention 1x8x1x9x4 --mask bool --mask-shape 8", "broadcast"));
  EXPECT_TRUE(isRefused("explain attention 1x8x1x9x4 --mask-shape 9", "needs --mask"));
  EXPECT_TRUE(isRefused("explain attention 1x8x1x9x4 --vary m", "batch, queries, keys"));
}

TEST_F(Program, RacesAttentionsFamilies) {
  ASSERT_TRUE(succeeds(
      "bench attention 2x4x9x50x16 --kv-heads 2 --dtype f16 --causal --softcap 20 --mask bool "
      "--sinks --kv-lengths --vary batch,queries=16,keys=64 --copies 2 --kernel decode:split=2 "
      "--kernel tiled --seconds 0 --json"));
  const nlohmann::json results = nlohmann::json::parse(out).at("results");
  ASSERT_EQ(results.size(), 2);
  EXPECT_TRUE(results.at(0).at("kernel").get<std::string>().starts_with("decode"));
  EXPECT_TRUE(results.at(1).at("kernel").get<std::string>().starts_with("tiled"));
  for (const nlohmann::json& result : results) {
    EXPECT_GT(result.at("verification").at("checked"), 100);
    EXPECT_EQ(result.at("verification").at("failures"), 0);
  }
}

TEST_F(Program, TunesAttentionFromAListAndThenUsesTheEntry) {
  const std::string problem = "attention 1x4x1x64x8 --kv-heads 2 --window 31,-1";
  write("model.txt", "matmul 2x2x3\n" + problem + "\n");
  ASSERT_TRUE(succeeds("tune file model.txt --seconds 0 --json"));
  const nlohmann::json tuned = nlohmann::json::parse(out).at("results").at(1);
  ASSERT_TRUE(succeeds("explain --json " + problem));
  const nlohmann::json chosen = nlohmann::json::parse(out).at("verdicts").at(0);
  EXPECT_TRUE(contains(tuned.at("entry").at("kernel").get<std::string>(),
                       chosen.at("kernel").get<std::string>()));
  EXPECT_TRUE(contains(chosen.at("reason").get<std::string>(), "tun"));
}

}  // namespace
}  // namespace wgemm::cli

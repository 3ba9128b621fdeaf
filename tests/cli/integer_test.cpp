// `wgemm matmul-integer`.
#include <nlohmann/json.hpp>

#include "gguf_file.h"
#include "program.h"

namespace wgemm::cli {
namespace {

class Integers : public Program {
 protected:
  Integers() {
    // The byte 0xff is -1 or 255, and 0x80 is -128 or 128.
    for (const std::string type : {"i1", "u1"}) {
      write("a" + type + ".npy", npy("|" + type, "2, 2", "\xff\1\2\3"));
      write("b" + type + ".npy", npy("|" + type, "2, 2", "\x80\1\2\3"));
    }
  }

  /// Returns the int32 values of the result.
  Values sums(const std::string& arguments) {
    EXPECT_TRUE(succeeds("matmul-integer " + arguments + " -o c.npy --verify"));
    EXPECT_TRUE(contains(readText(path("c.npy")), "'<i4'"));
    return load("c.npy").floats();
  }
};

TEST_F(Integers, MultipliesEachMixOfTypes) {
  EXPECT_EQ(sums("ai1.npy bi1.npy"), (Values{130, 2, -250, 11}));
  EXPECT_FALSE(contains(err, "converted"));
  EXPECT_EQ(sums("ai1.npy bu1.npy"), (Values{-126, 2, 262, 11}));
  EXPECT_EQ(sums("au1.npy bi1.npy"), (Values{-32638, 258, -250, 11}));
  EXPECT_EQ(sums("au1.npy bu1.npy"), (Values{32642, 258, 262, 11}));
}

TEST_F(Integers, TakesAGgufTensorAsRowsOfK) {
  write("m.gguf", gguf::file({{"w", {2, 1}, gguf::kI8, "\2\3"}}));
  EXPECT_EQ(sums("ai1.npy m.gguf:w"), (Values{1, 13}));
}

TEST_F(Integers, TakesZeroPointsAsNumpySavesThem) {
  write("one.npy", npy("<i8", "", bytesOf<std::int64_t>({255})));
  write("each.npy", npy("<i8", "2,", bytesOf<std::int64_t>({-128, 1})));
  EXPECT_EQ(sums("au1.npy bi1.npy --a-zero-point one.npy --b-zero-point each.npy"),
            (Values{-254 * 130, -254 * 2, -252 * 130, -252 * 2}));
  EXPECT_EQ(sums("ai1.npy bu1.npy --a-zero-point each.npy"), (Values{16514, 514, 132, 7}));

  const std::string call = "matmul-integer ai1.npy bu1.npy -o c.npy ";
  EXPECT_TRUE(isRefused(call + "--a-zero-point one.npy", "it holds 255; expected -128 to 127"));
  EXPECT_TRUE(isRefused(call + "--b-zero-point each.npy", "it holds -128; expected 0 to 255"));
  EXPECT_TRUE(isRefused(call + "--b-zero-point a.npy", "it holds float32; expected integers"));
  EXPECT_TRUE(isRefused(call + "--b-zero-point bu1.npy", "expected one value, or [N]"));
}

TEST_F(Integers, GivesFloatsWithScales) {
  write("half.npy", npy("<f8", "", bytesOf<double>({0.5})));
  write("each.npy", npy("<f4", "2,", bytesOf<float>({1, 4})));
  ASSERT_TRUE(
      succeeds("matmul-integer ai1.npy bi1.npy -o c.npy --a-scale half.npy --b-scale "
               "each.npy --bias each.npy --activation relu --out-dtype f16 --verify"));
  EXPECT_EQ(load("c.npy").dtype, DType::f16);
  EXPECT_EQ(load("c.npy").floats(), (Values{66, 8, 0, 26}));
}

TEST_F(Integers, RefusesOtherTypesAndAnEpilogueOnIntegers) {
  write("wide.npy", npy("<i8", "1, 1", bytesOf<std::int64_t>({1})));
  const std::string call = "matmul-integer -o c.npy ";
  EXPECT_TRUE(isRefused(call + "a.npy bi1.npy", "a.npy: it holds float32; expected int8 or uint8"));
  EXPECT_TRUE(isRefused(call + "ai1.npy wide.npy", "it holds int64; expected int8 or uint8"));
  EXPECT_TRUE(isRefused(call + "ai1.npy bi1.npy --activation relu", "out.dtype is i32"));
  EXPECT_TRUE(isRefused(call + "ai1.npy bi1.npy --out-dtype i8", "one of i32, f32, f16, bf16"));
}

TEST_F(Integers, AreStillFloatsToMatmul) {
  ASSERT_TRUE(succeeds("matmul ai1.npy bu1.npy -o c.npy"));
  EXPECT_TRUE(contains(readText(path("c.npy")), "'<f4'"));
  EXPECT_EQ(load("c.npy").floats(), (Values{-126, 2, 262, 11}));
}

TEST_F(Integers, AreDescribedWithoutData) {
  using nlohmann::json;
  ASSERT_TRUE(
      succeeds("bench matmul-integer 3x5x40 --dtype uint8 --b-dtype I8 --a-zero-point "
               "--b-zero-point --b-scale --per-column --bias --seconds 0 --json"));
  const json problem = json::parse(out).at("problem");
  const json& integer = problem.at("integer");
  EXPECT_EQ(problem.at("b").at("dtype"), "i8");
  EXPECT_EQ(integer.at("aZeroPoint").at("dtype"), "u8");
  EXPECT_EQ(integer.at("aZeroPoint").at("shape"), json::array({1}));
  EXPECT_EQ(integer.at("bScale").at("shape"), json::array({5}));

  ASSERT_TRUE(succeeds("emit matmul-integer 3x5x40 --a-scale --per-row --vary m=8 --json"));
  EXPECT_EQ(json::parse(out).at("run").at("outDType"), "f32");
  ASSERT_TRUE(succeeds("emit matmul-integer 3x5x40 --per-row --per-column --json"));
  EXPECT_EQ(json::parse(out).at("run").at("outDType"), "i32");
  EXPECT_TRUE(contains(err, "warning: --per-row has no effect"));
  EXPECT_TRUE(contains(err, "warning: --per-column has no effect"));
  EXPECT_TRUE(isRefused("emit matmul-integer 8 --dtype f16", "expected one of i8, u8"));
}

}  // namespace
}  // namespace wgemm::cli

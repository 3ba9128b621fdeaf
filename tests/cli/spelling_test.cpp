#include "options/spelling.h"

#include <limits>

#include "folder.h"

namespace wgemm::cli {
namespace {

TEST(Spelling, TakesSizesWithAnySeparator) {
  for (const char* text : {"5x60x7", "5X60X7", "5,60,7", "5, 60, 7", "5×60×7"}) {
    EXPECT_EQ(parseSizes("size", text, "MxNxK", {3}), (Shape{5, 60, 7})) << text;
  }
  for (const char* text :
       {"", "5x6", "5x6x7x8", "5x6x", "5xx7", "5x-6x7", "5x6.5x7", "1x1x2147483648"}) {
    EXPECT_TRUE(failsWith([&] { parseSizes("size", text, "MxNxK", {3}); }, "expected MxNxK"))
        << text;
  }
}

TEST(Spelling, TakesOneNumberForBothAxes) {
  EXPECT_EQ(parsePair("--stride", "2"), (std::array<std::int64_t, 2>{2, 2}));
  EXPECT_EQ(parsePair("--stride", "2x3"), (std::array<std::int64_t, 2>{2, 3}));
}

TEST(Spelling, TakesAWindowWithAnOpenSide) {
  using Sides = std::array<std::int64_t, 2>;
  EXPECT_EQ(parseWindow("--window", "-1,0"), (Sides{-1, 0}));
  EXPECT_EQ(parseWindow("--window", "128, -1"), (Sides{128, -1}));
  EXPECT_EQ(parseWindow("--window", "5"), (Sides{5, 5}));
  for (const char* text : {"", "-2,0", "1,", ",1", "1,2,3", "1.5,0"}) {
    EXPECT_TRUE(failsWith([&] { parseWindow("--window", text); }, "expected LEFT,RIGHT")) << text;
  }
}

TEST(Spelling, TakesEachFormOfPadding) {
  using Pads = std::array<std::int64_t, 4>;
  const std::vector<std::tuple<const char*, Padding, Pads>> forms{
      {"1,2,3,4", Padding::given, {1, 2, 3, 4}}, {"SAME_LOWER", Padding::sameLower, {}},
      {"1,2", Padding::given, {1, 2, 1, 2}},     {"same", Padding::sameUpper, {}},
      {"3", Padding::given, {3, 3, 3, 3}},       {"Valid", Padding::valid, {}}};
  Conv2d conv;
  for (const auto& [text, padding, pads] : forms) {
    parsePadding("--pad", text, conv);
    EXPECT_EQ(conv.padding, padding) << text;
    EXPECT_EQ(conv.pads, pads) << text;
  }
  EXPECT_TRUE(failsWith([&] { parsePadding("--pad", "full", conv); },
                        "expected valid, same-upper, same-lower"));
}

TEST(Spelling, TakesNamesInEitherCase) {
  for (const char* text : {"f16", "F16", "fp16", "Float16", "half"}) {
    EXPECT_EQ(parseDType("--dtype", text), DType::f16);
  }
  EXPECT_EQ(parseDType("--dtype", "FP32"), DType::f32);
  EXPECT_EQ(parseDType("--dtype", "BFloat16"), DType::bf16);
  EXPECT_EQ(parseEnum<BlockFormat>("--format", "iq4_nl"), BlockFormat::iq4_nl);
  for (const char* text : {"leaky-relu", "LeakyReLU", "leaky_relu"}) {
    EXPECT_EQ(parseEnum<Activation>("--activation", text), Activation::leakyRelu);
  }
  EXPECT_EQ(parseKernel("--kernel", "Subgroup-Matrix:Split=2"), "subgroup_matrix:split=2");
  EXPECT_EQ(parseKernel("--kernel", "tiled:tile=64,64,16,block=4X4"),
            "tiled:tile=64x64x16,block=4x4");
  EXPECT_EQ(parseKernel("--kernel", "auto"), "");
  EXPECT_EQ(parseKernel("--kernel", "Decode"), "decode");
  EXPECT_EQ(parseMaskDType("--mask", "Bool"), DType::u8);
  EXPECT_EQ(parseMaskDType("--mask", "half"), DType::f16);
}

// The parser has its own list, for the sake of the other spellings.
TEST(Spelling, TakesAndListsEveryTypeOfNumber) {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < kDTypeNames.size(); ++index) {
    const auto dtype = static_cast<DType>(index);
    if (dtype == DType::u8 || dtype == DType::i8) {
      EXPECT_EQ(parseByteDType("--dtype", kDTypeNames[index]), dtype);
      continue;
    }
    EXPECT_EQ(parseSumDType("--out-dtype", kDTypeNames[index]), dtype);
    if (dtype == DType::i32) continue;
    EXPECT_EQ(parseDType("--dtype", kDTypeNames[index]), dtype);
    names.push_back(kDTypeNames[index]);
  }
  EXPECT_TRUE(failsWith([] { parseDType("--dtype", "f64"); },
                        fmt::format("expected one of {}", fmt::join(names, ", "))));
}

TEST(Spelling, ListsTheValidNames) {
  EXPECT_TRUE(failsWith([] { parseEnum<Layout>("--layout", "nwhc"); },
                        "--layout is \"nwhc\"; expected one of nchw, nhwc"));
  EXPECT_TRUE(failsWith([] { parseKernel("--family", "fast"); },
                        "--family is \"fast\"; expected one of subgroup_matrix, tiled"));
  EXPECT_TRUE(failsWith([] { parseDType("--dtype", "i8"); }, "expected one of f32, f16, bf16"));
}

TEST(Spelling, TakesWholeNumbersAndFloatsInFull) {
  EXPECT_EQ(parseFloat("--alpha", "-2.5e-1"), -0.25);
  EXPECT_EQ(parseFloat("--clip-min", "-inf"), -std::numeric_limits<float>::infinity());
  for (const char* text : {"", "nan", "1,5"}) {
    EXPECT_TRUE(failsWith([&] { parseFloat("--alpha", text); }, "expected a number"));
  }
  EXPECT_EQ(parseInteger("--groups", "010", 1), 10);
  EXPECT_EQ(parseInteger("--query-offset", "-2", -kMaxInteger), -2);
  EXPECT_TRUE(failsWith([] { parseInteger("--groups", "0", 1); }, "from 1 to"));
}

}  // namespace
}  // namespace wgemm::cli

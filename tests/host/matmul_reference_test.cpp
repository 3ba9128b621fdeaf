#include <limits>

#include "arrays.h"

namespace wgemm::literal {
namespace {

HostArray twoByThree() { return f32({2, 3}, counting(6)); }
HostArray threeByTwo() { return f32({3, 2}, {7, 8, 9, 10, 11, 12}); }
HostArray theirProduct() { return f32({2, 2}, {58, 64, 139, 154}); }

TEST(MatmulReference, MultipliesEitherType) {
  EXPECT_TRUE(isExact(Matmul{}, {.a = twoByThree(), .b = threeByTwo(), .out = theirProduct()}));
  EXPECT_TRUE(isExact(
      Matmul{},
      {.a = f16({2, 3}, counting(6)), .b = threeByTwo(), .out = f16({2, 2}, {58, 64, 139, 154})}));
}

TEST(MatmulReference, Transposes) {
  EXPECT_TRUE(
      isExact(Matmul{.transA = true},
              {.a = f32({3, 2}, {1, 4, 2, 5, 3, 6}), .b = threeByTwo(), .out = theirProduct()}));
  EXPECT_TRUE(
      isExact(Matmul{.transB = true},
              {.a = twoByThree(), .b = twoByThree(), .out = f32({2, 2}, {14, 32, 32, 77})}));
}

TEST(MatmulReference, DropsTheAxisOfAVector) {
  const HostArray vector = f32({3}, {1, 0, -2});
  EXPECT_TRUE(isExact(Matmul{}, {.a = vector, .b = threeByTwo(), .out = f32({2}, {-15, -16})}));
  EXPECT_TRUE(isExact(Matmul{}, {.a = twoByThree(), .b = vector, .out = f32({2}, {-5, -8})}));
  EXPECT_TRUE(isExact(Matmul{}, {.a = vector, .b = vector, .out = f32({}, {5})}));
  EXPECT_TRUE(isExact(
      Matmul{}, {.a = vector, .b = f32({2, 3, 1}, counting(6)), .out = f32({2, 1}, {-5, -8})}));
  EXPECT_TRUE(isExact(
      Matmul{}, {.a = twoByThree(), .b = vector, .bias = f32({1}, {10}), .out = f32({2}, {5, 2})}));
  EXPECT_TRUE(isExact(
      Matmul{},
      {.a = twoByThree(), .b = vector, .bias = f32({2}, {10, 20}), .out = f32({2}, {5, 12})}));
}

TEST(MatmulReference, BroadcastsBatches) {
  EXPECT_TRUE(isExact(Matmul{}, {.a = f32({2, 1, 1, 2}, {1, 2, 3, 4}),
                                 .b = f32({3, 2, 1}, {1, 0, 0, 1, 10, 100}),
                                 .out = f32({2, 3, 1, 1}, {1, 2, 210, 3, 4, 430})}));
}

TEST(MatmulReference, FollowsStrides) {
  const HostArray padded = f32({7}, {1, 2, 3, -1, 4, 5, 6});
  const HostArray columnMajor = f32({4}, {58, 139, 64, 154});
  HostTensor a(DType::f32, padded.data, {2, 3});
  a.strides = {4, 1};
  HostTensor out(DType::f32, columnMajor.data, {2, 2});
  out.strides = {1, 2};
  EXPECT_TRUE(isExact(Matmul{}, {.a = a, .b = threeByTwo(), .out = out}));
}

TEST(MatmulReference, ScalesAndAdds) {
  EXPECT_TRUE(isExact(Matmul{.epilogue = {.alpha = 0.5, .beta = -2}},
                      {.a = twoByThree(),
                       .b = threeByTwo(),
                       .bias = f32({2}, {100, 200}),
                       .addend = f32({2, 1}, {1, 3}),
                       .out = f32({2, 2}, {127, 230, 163.5, 271})}));
}

TEST(MatmulReference, LeavesTheAddendUnreadAtBetaZero) {
  EXPECT_TRUE(isExact(Matmul{.epilogue = {.beta = 0}},
                      {.a = twoByThree(),
                       .b = threeByTwo(),
                       .addend = f32({}, {std::numeric_limits<float>::quiet_NaN()}),
                       .out = theirProduct()}));
}

TEST(MatmulReference, TakesEmptyTensors) {
  EXPECT_TRUE(isExact(Matmul{.epilogue = {.activation = Activation::relu}},
                      {.a = f32({2, 0}, {}),
                       .b = f32({0, 2}, {}),
                       .bias = f32({2}, {-1, 2}),
                       .out = f32({2, 2}, {0, 2, 0, 2})}));
  EXPECT_EQ(verify(Matmul{}, {.a = f32({0, 3}, {}), .b = threeByTwo(), .out = f32({0, 2}, {})}, 5)
                .checked,
            0);
}

// K = 17 makes two blocks of 16. A picks k = 0, 1 and 16, with weights of 1, 10 and 100.
class FourBitReference : public testing::Test {
 protected:
  FourBitReference() {
    Values row(17);
    row[0] = 1;
    row[1] = 10;
    row[16] = 100;
    a = f32({1, 17}, row);
    std::vector<std::uint8_t> bytes(32);
    bytes[0] = 0xa9;   // Column 0 begins 9, 10,
    bytes[8] = 0xfb;   // and ends with 11, before padding that must be ignored.
    bytes[16] = 0x21;  // Column 1 begins 1, 2, and ends with 0.
    codes = u8({2, 2, 8}, bytes);
  }

  HostArray a, codes, scales = f32({2, 2}, {1, 2, 4, 0.5});
};

TEST_F(FourBitReference, HasADefaultZeroPointOfEight) {
  EXPECT_TRUE(
      isExact(Matmul{}, {.a = a, .b = codes, .scales = scales, .out = f32({1, 2}, {621, -668})}));
}

TEST_F(FourBitReference, TakesPackedAndFloatZeroPoints) {
  const HostArray out = f32({1, 2}, {1898, -248});
  EXPECT_TRUE(isExact(
      Matmul{},
      {.a = a, .b = codes, .scales = scales, .zeroPoints = u8({2, 1}, {0x21, 0x43}), .out = out}));
  EXPECT_TRUE(isExact(Matmul{}, {.a = a,
                                 .b = codes,
                                 .scales = f16({4}, {1, 2, 4, 0.5}),
                                 .zeroPoints = f32({4}, {1, 2, 3, 4}),
                                 .out = out}));
}

TEST_F(FourBitReference, GivesTheExpectedShapes) {
  EXPECT_TRUE(isRefused(tryVerify(Matmul{}, {.a = a, .b = codes, .scales = f32({2}, {1, 2})}),
                        "scales.shape is [2]; expected [2, 2]"));
  EXPECT_TRUE(isRefused(tryVerify(Matmul{}, {.a = twoByThree(), .b = codes, .scales = scales}),
                        "b.shape is [2, 2, 8]; expected [2, 1, 8]"));
}

TEST(MatmulReference, PadsEachRowOfZeroPointsToAByte) {
  EXPECT_TRUE(isExact(Matmul{}, {.a = f32({1}, {1}),
                                 .b = u8({2, 1, 8}, std::vector<std::uint8_t>(16, 5)),
                                 .scales = f32({2}, {1, 1}),
                                 .zeroPoints = u8({2}, {0xf1, 0xf2}),
                                 .out = f32({2}, {4, 3})}));
}

TEST(MatmulReference, DecodesEightBitsAround128) {
  std::vector<std::uint8_t> codes(16, 255);
  codes[1] = 100;
  EXPECT_TRUE(isExact(Matmul{.quantization = Quantization{.bits = 8}}, {.a = f32({2}, {1, 2}),
                                                                        .b = u8({1, 1, 16}, codes),
                                                                        .scales = f32({1}, {2}),
                                                                        .out = f32({1}, {142})}));
}

TEST(MatmulReference, RefusesOperandsThatDoNotFit) {
  const HostArray a = twoByThree();
  const HostArray b = threeByTwo();
  const HostArray out = theirProduct();
  const auto check = [](const Operands<HostTensor>& operands) {
    return tryVerify(Matmul{}, operands);
  };
  EXPECT_TRUE(isRefused(check({.a = a, .b = b}), "out is missing"));
  EXPECT_TRUE(isRefused(check({.a = a, .b = a, .out = out}), "the same K"));
  EXPECT_TRUE(isRefused(check({.a = a, .b = b, .out = a}), "out.shape is [2, 3]; expected [2, 2]"));
  EXPECT_TRUE(isRefused(check({.a = f32({2, 3}, {1}), .b = b}), "a.data has 4 bytes"));
  EXPECT_TRUE(isRefused(check({.a = f32({-2, 3}, {}), .b = b}), "a.shape is [-2, 3]"));
  EXPECT_TRUE(
      isRefused(check({.a = f32({1 << 30, 1 << 30, 1 << 30}, {}), .b = b}), "2^53 elements"));
  EXPECT_TRUE(isRefused(check({.a = f32({}, {1}), .b = b}), "at least one axis"));
  EXPECT_TRUE(isRefused(check({.a = a, .b = b, .bias = a, .out = out}), "bias.shape"));
  EXPECT_TRUE(isRefused(check({.a = a, .b = b, .addend = b, .out = out}), "broadcasts to [2, 2]"));
  EXPECT_TRUE(isRefused(check({.a = f32({2, 1, 3}, counting(6)), .b = f32({3, 3, 1}, counting(9))}),
                        "batches that broadcast"));

  HostTensor strided = a;
  strided.strides = {4, 1};
  EXPECT_TRUE(isRefused(check({.a = strided, .b = b}), "expected at least 28"));
  strided.strides = {-3, 1};
  EXPECT_TRUE(isRefused(check({.a = strided, .b = b}), "a.strides is [-3, 1]"));
}

TEST(MatmulReference, TakesCodesWhoseRowsAreFlat) {
  // Two blocks of sixteen weights: ones, and then twos at a scale of ten.
  std::vector<std::uint8_t> bytes(8, 0x99);
  bytes.resize(16, 0xaa);
  const HostArray a = f32({32}, Values(32, 1)), scales = f32({2}, {1, 10}), out = f32({1}, {336});
  EXPECT_TRUE(isExact(Matmul{}, {.a = a, .b = u8({1, 16}, bytes), .scales = scales, .out = out}));
  EXPECT_TRUE(isRefused(
      tryVerify(Matmul{}, {.a = a, .b = u8({1, 1, 2, 8}, bytes), .scales = scales, .out = out}),
      "no batch axis"));
}

}  // namespace
}  // namespace wgemm::literal

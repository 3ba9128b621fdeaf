#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

#include "wgemm/host.h"

namespace wgemm {
namespace {

TEST(F16, KnownValues) {
  const std::vector<std::pair<float, std::uint16_t>> known{
      {0.0F, 0x0000},     {-0.0F, 0x8000},    {1.0F, 0x3c00},
      {-2.5F, 0xc100},    {65504.0F, 0x7bff}, {0x1p-14F, 0x0400},
      {0x1p-24F, 0x0001}, {INFINITY, 0x7c00}, {-INFINITY, 0xfc00}};
  for (const auto& [value, bits] : known) {
    EXPECT_EQ(toF16(value), bits);
    EXPECT_EQ(fromF16(bits), value);
  }
}

TEST(F16, EveryGapRoundsToTheNearerEndAndItsMiddleToTheEven) {
  for (std::uint16_t low = 0; low < 0x7bff; ++low) {
    const std::uint16_t high = low + 1;
    const float middle = (fromF16(low) + fromF16(high)) / 2;
    ASSERT_EQ(toF16(fromF16(low)), low);
    ASSERT_EQ(toF16(std::nextafter(middle, 0.0F)), low);
    ASSERT_EQ(toF16(middle), low % 2 == 0 ? low : high);
    ASSERT_EQ(toF16(std::nextafter(middle, INFINITY)), high);
  }
}

TEST(F16, OverflowsToInfinityAndKeepsNan) {
  EXPECT_EQ(toF16(65519.0F), 0x7bff);
  EXPECT_EQ(toF16(65520.0F), 0x7c00);
  EXPECT_EQ(toF16(-1e30F), 0xfc00);
  EXPECT_TRUE(std::isnan(fromF16(toF16(std::nanf("")))));
  EXPECT_TRUE(std::isnan(fromF16(0x7c01)));
}

TEST(HostArray, WidensEachType) {
  const std::vector bytes{std::byte{0x00}, std::byte{0x00}, std::byte{0x80}, std::byte{0x3f}};
  EXPECT_EQ((HostArray{DType::f32, {1}, bytes}.floats()), (std::vector{1.0F}));
  EXPECT_EQ((HostArray{DType::f16, {2}, bytes}.floats()), (std::vector{0.0F, 1.875F}));
  EXPECT_EQ((HostArray{DType::u8, {4}, bytes}.floats()), (std::vector<float>{0, 0, 128, 63}));
}

TEST(Bf16, RoundsToNearestAndTiesToEven) {
  const auto rounded = [](std::uint32_t bits) { return toBf16(std::bit_cast<float>(bits)); };
  for (std::uint16_t bits = 0; bits < 0x7f80; ++bits) {
    const std::uint32_t tie = (std::uint32_t{bits} << 16U) + 0x8000;
    ASSERT_EQ(toBf16(-fromBf16(bits)), bits | 0x8000U);
    ASSERT_EQ(rounded(tie - 1), bits);
    ASSERT_EQ(rounded(tie), bits + bits % 2);
    ASSERT_EQ(rounded(tie + 1), bits + 1);
  }
  EXPECT_EQ(fromBf16(0x4049), 3.140625F);
  for (const std::uint32_t nan : {0x7f800001U, 0x7fffffffU, 0xffffffffU}) {
    EXPECT_TRUE(std::isnan(fromBf16(rounded(nan))));
  }
}

}  // namespace
}  // namespace wgemm

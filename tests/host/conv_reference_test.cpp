#include "arrays.h"

namespace wgemm::literal {
namespace {

HostArray image(std::int64_t side) {
  return f32({1, 1, side, side}, counting(static_cast<std::size_t>(side * side)));
}

HostArray ones(std::int64_t side) {
  return f32({1, 1, side, side}, Values(static_cast<std::size_t>(side * side), 1));
}

TEST(ConvReference, PutsTheOddPadWhereSameSaysTo) {
  EXPECT_TRUE(isExact(Conv2d{.stride = {2, 2}, .padding = Padding::sameUpper},
                      {.a = image(4), .b = ones(3), .out = f32({1, 1, 2, 2}, {54, 45, 72, 54})}));
  EXPECT_TRUE(isExact(Conv2d{.stride = {2, 2}, .padding = Padding::sameLower},
                      {.a = image(4), .b = ones(3), .out = f32({1, 1, 2, 2}, {14, 30, 57, 99})}));
}

TEST(ConvReference, SpreadsEachInputOfATransposedConvolution) {
  EXPECT_TRUE(isExact(ConvTranspose{.stride = {2}, .pads = {1, 1}, .outputPadding = {1}},
                      {.a = f32({1, 1, 3}, {1, 2, 3}),
                       .b = f32({1, 1, 3}, {1, 10, 100}),
                       .out = f32({1, 1, 6}, {10, 102, 20, 203, 30, 300})}));
  // Two groups, each from one channel to two.
  EXPECT_TRUE(isExact(ConvTranspose{.groups = 2}, {.a = f32({1, 2, 1, 1}, {1, 10}),
                                                   .b = f32({2, 2, 1, 1}, {1, 2, 3, 4}),
                                                   .out = f32({1, 4, 1, 1}, {1, 2, 30, 40})}));
}

TEST(ConvReference, ActivatesTheInputAndNotItsPadding) {
  const Conv1d conv{.pads = {1, 0}, .epilogue = {.inputActivation = Activation::sigmoid}};
  EXPECT_TRUE(isExact(conv, {.a = f32({1, 1, 2}, {0, 0}),
                             .b = f32({1, 1, 2}, {2, 20}),
                             .out = f32({1, 1, 2}, {10, 11})}));
}

TEST(ConvReference, KeepsTheFourPadsApart) {
  EXPECT_TRUE(isExact(Conv2d{.pads = {0, 0, 1, 1}},
                      {.a = image(2), .b = ones(2), .out = f32({1, 1, 2, 2}, {10, 6, 7, 4})}));
  EXPECT_TRUE(isExact(Conv2d{.pads = {1, 0, 0, 2}},
                      {.a = image(2),
                       .b = ones(1),
                       .out = f32({1, 1, 3, 4}, {0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0, 0})}));
}

TEST(ConvReference, StridesAndDilatesEachAxisByItself) {
  // Taps at (0, 0), (0, 1), (2, 0) and (2, 1); windows at rows 0 and 1, and columns 0 and 2.
  EXPECT_TRUE(
      isExact(Conv2d{.stride = {1, 2}, .dilation = {2, 1}, .padding = Padding::valid},
              {.a = image(4), .b = image(2), .out = f32({1, 1, 2, 2}, {72, 92, 112, 132})}));
}

TEST(ConvReference, GivesEachGroupItsOwnChannels) {
  EXPECT_TRUE(isExact(Conv2d{.groups = 2}, {.a = f32({1, 4, 1, 1}, {1, 10, 100, 1000}),
                                            .b = f32({4, 2, 1, 1}, counting(8)),
                                            .out = f32({1, 4, 1, 1}, {21, 43, 6500, 8700})}));
}

TEST(ConvReference, AgreesAcrossLayouts) {
  // Two channels of one row of three pixels, and two filters of 1x2.
  const HostArray nchw = f32({1, 2, 1, 3}, {1, 2, 3, 10, 20, 30});
  const HostArray nhwc = f32({1, 1, 3, 2}, {1, 10, 2, 20, 3, 30});
  const HostArray oihw = f32({2, 2, 1, 2}, counting(8));
  const HostArray ohwi = f32({2, 1, 2, 2}, {1, 3, 2, 4, 5, 7, 6, 8});
  const HostArray hwio = f32({1, 2, 2, 2}, {1, 5, 3, 7, 2, 6, 4, 8});
  const HostArray bias = f32({2}, {1000, 2000});
  const HostArray planes = f32({1, 2, 1, 2}, {1115, 1188, 2247, 2408});
  const HostArray pixels = f32({1, 1, 2, 2}, {1115, 2247, 1188, 2408});
  EXPECT_TRUE(isExact(Conv2d{}, {.a = nchw, .b = oihw, .bias = bias, .out = planes}));
  EXPECT_TRUE(
      isExact(Conv2d{.layout = Layout::nhwc}, {.a = nhwc, .b = ohwi, .bias = bias, .out = pixels}));
  EXPECT_TRUE(isExact(Conv2d{.filterLayout = FilterLayout::hwio},
                      {.a = nchw, .b = hwio, .bias = bias, .out = planes}));
}

TEST(ConvReference, RefusesAttributesThatDoNotFit) {
  const HostArray small = image(2);
  const HostArray large = image(3);
  const Operands<HostTensor> operands{.a = large, .b = small};
  EXPECT_TRUE(isRefused(tryVerify(Conv2d{.stride = {1, 0}}, operands), "a stride is 0"));
  EXPECT_TRUE(isRefused(tryVerify(Conv2d{.pads = {0, -1, 0, 0}}, operands), "a pad is -1"));
  EXPECT_TRUE(isRefused(tryVerify(Conv2d{.groups = 2}, operands), "2 equal groups"));
  EXPECT_TRUE(isRefused(tryVerify(Conv2d{}, {.a = small, .b = large}), "the filter spans 3"));
  EXPECT_TRUE(isRefused(tryVerify(Conv2d{}, {.a = f32({1}, {1}), .b = small}), "expected 4 axes"));
}

}  // namespace
}  // namespace wgemm::literal

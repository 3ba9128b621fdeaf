#include <gtest/gtest.h>

#include "gemm/gemm.h"

namespace wgemm {
namespace {

LoopNest lowered(const GemmProblem& problem) {
  const Gemm gemm(problem);
  return gemm.map(gemm.lower().nest).canonical();
}

Shape extents(const GemmProblem& problem) { return valuesOf(lowered(problem).extents); }

TEST(Lowering, ABatchAgainstSharedWeightsFoldsIntoM) {
  EXPECT_EQ(extents(Matmul{.a = {.shape = {3, 5, 7, 16}}, .b = {.shape = {16, 8}}}),
            (Shape{1, 105, 8, 16}));
  EXPECT_EQ(extents(Matmul{.a = {.shape = {upTo(3), upTo(7), 16}}, .b = {.shape = {1, 16, 8}}}),
            (Shape{1, 21, 8, 16}));
}

TEST(Lowering, ABatchWithGapsOrItsOwnWeightsStaysABatch) {
  EXPECT_EQ(
      extents(Matmul{.a = {.shape = {3, 7, 16}, .strides = {128, 16, 1}}, .b = {.shape = {16, 8}}}),
      (Shape{3, 7, 8, 16}));
  EXPECT_EQ(extents(Matmul{.a = {.shape = {2, 1, 7, 16}}, .b = {.shape = {1, 3, 16, 8}}}),
            (Shape{2, 3, 7, 8, 16}));
}

TEST(Lowering, TheQueryHeadsOfOneGroupShareTheirKeys) {
  EXPECT_EQ(
      extents(Matmul{
          .a = {.shape = {8, 4, 1, 128}}, .b = {.shape = {8, 1, upTo(4096), 128}}, .transB = true}),
      (Shape{8, 4, 4096, 128}));
}

TEST(Lowering, ATransposedConvolutionMultipliesNoInsertedZero) {
  const ConvTranspose up{.a = {.shape = {2, 64, 64, 320}},
                         .b = {.shape = {320, 96, 4, 4}},
                         .layout = Layout::nhwc,
                         .stride = {2, 2},
                         .pads = {1, 1, 1, 1}};
  const Gemm gemm(up);
  const LoopNest nest = gemm.lower().nest;
  // Four phases, each with all the input's pixels and a quarter of the taps.
  EXPECT_EQ(valuesOf(gemm.map(nest).canonical().extents), (Shape{4, 8192, 96, 1280}));
  EXPECT_EQ(gemm.flops(nest), 2.0 * 4 * 8192 * 96 * 1280);
}

Conv2d conv(Layout layout, std::int64_t image, std::int64_t filter) {
  const bool nhwc = layout == Layout::nhwc;
  using Dims = std::vector<Dim>;
  return {.a = {.shape = nhwc ? Dims{2, image, image, 8} : Dims{2, 8, image, image}},
          .b = {.shape = nhwc ? Dims{12, filter, filter, 8} : Dims{12, 8, filter, filter}},
          .layout = layout};
}

bool isPlainProduct(const Conv2d& problem) { return !lowered(problem).im2col; }

class ConvLowering : public testing::TestWithParam<Layout> {};
INSTANTIATE_TEST_SUITE_P(Layouts, ConvLowering, testing::Values(Layout::nchw, Layout::nhwc));

TEST_P(ConvLowering, PointwiseIsAPlainProduct) {
  Conv2d pointwise = conv(GetParam(), 5, 1);
  EXPECT_TRUE(isPlainProduct(pointwise));
  EXPECT_EQ(extents(pointwise),
            GetParam() == Layout::nhwc ? (Shape{1, 50, 12, 8}) : (Shape{2, 12, 25, 8}));
  pointwise.dilation = {3, 3};
  pointwise.padding = Padding::sameUpper;
  EXPECT_TRUE(isPlainProduct(pointwise));
}

TEST_P(ConvLowering, PointwiseWithAStrideIsNot) {
  for (const std::array<std::int64_t, 2> stride : {std::array<std::int64_t, 2>{2, 1}, {1, 2}}) {
    Conv2d strided = conv(GetParam(), 5, 1);
    strided.stride = stride;
    EXPECT_FALSE(isPlainProduct(strided));
  }
}

TEST_P(ConvLowering, AFilterAsLargeAsItsImageIsAPlainProduct) {
  EXPECT_TRUE(isPlainProduct(conv(GetParam(), 5, 5)));
  EXPECT_EQ(extents(conv(GetParam(), 5, 5)), (Shape{1, 2, 12, 200}));
  EXPECT_FALSE(isPlainProduct(conv(GetParam(), 5, 4)));

  Conv2d dilated = conv(GetParam(), 5, 3);
  dilated.dilation = {2, 2};
  EXPECT_FALSE(isPlainProduct(dilated));
}

TEST_P(ConvLowering, AnyOnePadRulesOutAPlainProduct) {
  for (const std::int64_t filter : {1, 5}) {
    for (std::size_t side = 0; side < 4; ++side) {
      Conv2d padded = conv(GetParam(), 5, filter);
      padded.pads[side] = 1;
      EXPECT_FALSE(isPlainProduct(padded)) << "filter " << filter << ", side " << side;
    }
  }
}

TEST(Lowering, AWholeFilterInAnotherOrderIsPlainOnlyOncePacked) {
  Conv2d whole = conv(Layout::nhwc, 5, 5);
  whole.b.shape = {12, 8, 5, 5};
  whole.filterLayout = FilterLayout::oihw;
  EXPECT_FALSE(isPlainProduct(whole));
  whole.constantB = true;
  EXPECT_TRUE(isPlainProduct(whole));
}

TEST(Lowering, GroupsAreABatchAndImagesShareM) {
  Conv2d grouped = conv(Layout::nhwc, 5, 3);
  grouped.groups = 2;
  grouped.b.shape[3] = 4;
  EXPECT_EQ(extents(grouped), (Shape{2, 18, 6, 36}));
}

}  // namespace
}  // namespace wgemm

// Attention through each of the context's ways in. The corpus checks its arithmetic.
#include "devices.h"

namespace wgemm::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::StartsWith;

// With Q = K = 0, each output is the mean of the values that its query sees.
const std::vector<float> kZeros(4, 0);
const std::vector<float> kValues{1, 2, 3, 4};

TEST(Attention, RunsInOneCall) {
  const HostResult out = sharedContext().attention({kZeros, {1, 2, 2, 1}}, {kZeros, {1, 1, 4, 1}},
                                                   {kValues, {1, 1, 4, 1}}, {.causal = true});
  EXPECT_EQ(out.shape, (Shape{1, 2, 2, 1}));
  EXPECT_THAT(out.floats(), ElementsAre(FloatEq(2), FloatEq(2.5), FloatEq(2), FloatEq(2.5)));
}

TEST(Attention, NamesHeadsThatDoNotDivide) {
  const Tensor keys{.shape = {1, 2, 4, 8}};
  const Attention problem{.q = {.shape = {1, 3, 4, 8}}, .k = keys, .v = keys};
  EXPECT_TRUE(failsWith(sharedContext().tryCompile(problem), ErrorCode::invalidArgument,
                        "expected k's 2 heads to divide q's 3"));
}

TEST(Attention, ResizesAsACacheGrows) {
  const gpu::Gpu gpu(sharedContext());
  const Tensor cache{.shape = {1, 1, upTo(4), 1}};
  const Op op =
      sharedContext().compile(Attention{.q = {.shape = {1, 1, 1, 1}}, .k = cache, .v = cache});
  const gpu::Buffer zeros = upload(gpu, kZeros);
  const gpu::Buffer values = upload(gpu, kValues);
  const gpu::Buffer out = gpu.createBuffer(4);
  const Shape empty{1, 1, 0, 1};
  const ResizableOp bound = op.bindResizable({.out = {out},
                                              .q = {zeros},
                                              .k = {.buffer = zeros, .shape = empty},
                                              .v = {.buffer = values, .shape = empty}});
  const auto sizes = [](std::int64_t keys) {
    const Placement placement{.shape = {1, 1, keys, 1}};
    return Operands<Placement>{.k = placement, .v = placement};
  };
  for (const std::int64_t keys : {1, 2, 3, 4}) {
    bound.resize(sizes(keys));
    gpu.submit(bound);
    EXPECT_FLOAT_EQ(readFloats(gpu, out, 1).front(), static_cast<float>(keys + 1) / 2);
  }
  EXPECT_TRUE(failsWith(bound.tryResize(sizes(5)), ErrorCode::invalidArgument, "k.shape is"));
}

TEST(Attention, IsMeasuredByTheScoresThatAreSeen) {
  const Tensor cache{.dtype = DType::f16, .shape = {1, 2, upTo(64), 8}};
  const Attention problem{
      .q = {.dtype = DType::f16, .shape = {1, 4, 3, 8}}, .k = cache, .v = cache, .causal = true};
  const Placement used{.shape = {1, 2, 10, 8}};
  const Measurement measured = sharedContext().measure(
      problem,
      {.options = {"decode:split=0"}, .sizes = {.k = used, .v = used}, .seconds = 0, .samples = 0});
  EXPECT_THAT(measured.kernel, StartsWith("decode"));
  EXPECT_TRUE(measured.verification.passed());
  EXPECT_EQ(measured.verification.checked, 4 * 3 * 8);
  EXPECT_EQ(measured.flops, 2 * 4 * (8 + 9 + 10) * (8 + 8));
  EXPECT_GT(measured.seconds, 0);
}

}  // namespace
}  // namespace wgemm::test

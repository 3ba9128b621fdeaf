// An engine's inner loop: resizing, the pool of parameters, scratch, and the end of each handle.
#include "devices.h"
#include "runtime/parameter_pool.h"
#include "support/fail.h"

namespace wgemm::test {
namespace {

/// Its operation adds to the output the sum of K ones, so the result tells every K that ran.
class Loop : public testing::Test {
 protected:
  static constexpr std::int64_t kPage = gpu::ParameterPool::kPageBytes / 256;
  static constexpr std::int64_t kMostK = 3 * kPage;

  [[nodiscard]] Op compile(const std::string& kernel = "naive:split=0") const {
    const Tensor input{.shape = {upTo(kMostK)}};
    return context.compile(
        Matmul{.a = input, .b = input, .epilogue = {.addend = Tensor{.sharesOutputBuffer = true}}},
        {.kernel = kernel, .label = "dot"});
  }
  [[nodiscard]] Operands<BufferView> operands(std::int64_t k, WGPUBuffer sum) const {
    const BufferView input{.buffer = ones, .shape = {k}};
    return {.a = input, .b = input, .addend = {sum}, .out = {sum}};
  }
  static Operands<Placement> sizes(std::int64_t k) {
    return {.a = {.shape = {k}}, .b = {.shape = {k}}};
  }
  [[nodiscard]] float valueOf(WGPUBuffer sum) const { return readFloats(gpu, sum, 1).front(); }

  gpu::Gpu gpu{sharedContext()};
  Context context{gpu.instance, gpu.device};
  gpu::Buffer ones = upload(gpu, std::vector<float>(kMostK, 1));
  gpu::Buffer out = gpu.createBuffer(4);
};

TEST_F(Loop, WhatIsRecordedKeepsItsSizesHoweverManyFollow) {
  const Op op = compile();
  const ResizableOp bound = op.bindResizable(operands(1, out));
  gpu.submit([&](WGPUComputePassEncoder pass) {
    bound.encode(pass);
    bound.resize(sizes(20));
    bound.encode(pass);
    op.bind(operands(300, out)).encode(pass);
    for (std::int64_t k = 1; k <= kMostK; ++k) bound.resize(sizes(k));
    bound.resize(sizes(4000));
    bound.encode(pass);
  });
  EXPECT_EQ(valueOf(out), 4321);
}

TEST_F(Loop, ARefusedSizeChangesNothing) {
  const ResizableOp bound = compile("naive:split=2").bindResizable(operands(5, out));
  EXPECT_TRUE(
      failsWith(bound.tryResize(sizes(kMostK + 1)), ErrorCode::invalidArgument, "dot: a.shape is"));
  EXPECT_TRUE(failsWith(bound.tryResize({.a = {.offset = 256}}), ErrorCode::invalidArgument,
                        "a.offset is 256 at resize"));
  for (const Placement& stray : {Placement{.shape = {1}}, Placement{.strides = {1}}}) {
    Operands<Placement> withBias = sizes(7);
    withBias.bias = stray;
    EXPECT_TRUE(failsWith(bound.tryResize(withBias), ErrorCode::invalidArgument,
                          "dot: bias is given sizes; expected none, as the problem has none"));
  }
  gpu.submit(bound);
  EXPECT_EQ(valueOf(out), 5);
}

TEST_F(Loop, APageIsWrittenAgainOnlyIfNothingCanReadIt) {
  enum class Fate : std::uint8_t { givenBack, held, droppedAfterEncoding };
  for (const Fate fate : {Fate::givenBack, Fate::held, Fate::droppedAfterEncoding}) {
    gpu::ParameterPool pool(1024);  // Four stages to a page.
    const auto place = [&](std::uint32_t word) { return pool.place(gpu, std::span(&word, 1)); };
    auto first = place(0);
    const auto page = first->page;
    EXPECT_EQ(place(1)->offset, 256);
    EXPECT_EQ(place(0)->offset, 0);
    first->isRecorded = fate == Fate::droppedAfterEncoding;
    if (fate != Fate::held) first.reset();
    for (std::uint32_t word = 2; word < 8; ++word) EXPECT_EQ(place(word)->page == page, word < 4);
    EXPECT_EQ(place(8)->page == page, fate == Fate::givenBack);
  }
}

TEST_F(Loop, DispatchesOnTheContextsScratchMayInterleave) {
  const Op op = compile("naive:split=2");
  const gpu::Buffer other = gpu.createBuffer(4);
  const std::array bound{op.bind(operands(10, out)), op.bind(operands(20, other))};
  for (std::size_t dispatch = 0; dispatch < bound[0].dispatchCount(); ++dispatch) {
    for (const BoundOp& each : bound) {
      gpu.submit([&](WGPUComputePassEncoder pass) { each.encode(pass, dispatch); });
    }
  }
  EXPECT_EQ(valueOf(out), 10);
  EXPECT_EQ(valueOf(other), 20);
}

TEST_F(Loop, AnOperandKeepsWithinItsSize) {
  Operands<BufferView> views = operands(4, out);
  views.a.size = 12;
  const Op op = compile();
  EXPECT_TRUE(failsWith(op.tryBind(views), ErrorCode::invalidArgument, "a.size is 12"));
  views.a.size = 16;
  gpu.submit(op.bind(views));
  EXPECT_EQ(valueOf(out), 4);
}

TEST_F(Loop, WhatIsDestroyedSaysSo) {
  const auto isDestroyed = [](const auto& result, const std::string& what) {
    return failsWith(result, ErrorCode::invalidArgument, what + " has been destroyed");
  };
  const auto submit = [&](const BoundOp& bound) {
    return attempt([&] {
      gpu.submit(bound);
      return valueOf(out);
    });
  };
  const Op op = compile();
  const Op other = compile();
  const BoundOp bound = op.bind(operands(2, out));
  const ResizableOp resizable = op.bindResizable(operands(1, out));
  op.destroy();
  EXPECT_TRUE(isDestroyed(op.tryBind(operands(1, out)), "this Op"));
  resizable.resize(sizes(30));
  EXPECT_EQ(submit(resizable).value(), 30);

  resizable.destroy();
  resizable.destroy();
  EXPECT_TRUE(isDestroyed(resizable.tryResize(sizes(1)), "this BoundOp"));
  EXPECT_TRUE(isDestroyed(submit(resizable), "this BoundOp"));

  context.destroy();
  EXPECT_TRUE(isDestroyed(context.tryCompile(Square::problem), "the Context"));
  EXPECT_TRUE(isDestroyed(context.tryCalibrate(), "the Context"));
  EXPECT_TRUE(isDestroyed(other.tryBind(operands(1, out)), "the Context"));
  EXPECT_TRUE(isDestroyed(submit(bound), "the Context"));
}

}  // namespace
}  // namespace wgemm::test

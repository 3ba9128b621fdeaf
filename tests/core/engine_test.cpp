// What an engine asks of the planner: few shaders, one scratch, steady bindings, and lengths.
#include <gtest/gtest.h>

#include "api/internals.h"
#include "devices.h"

namespace wgemm::test {
namespace {

Operands<Placement> rowsOf(std::int64_t m, std::int64_t k) { return {.a = {.shape = {m, k}}}; }

double estimateOf(const Planner& planner, const Operands<Placement>& sizes) {
  return planner.explain(sizes).front().estimatedSeconds;
}

Placement inBuffer(std::int64_t id, std::int64_t bytes, Shape shape = {}) {
  return {.buffer = id, .bufferBytes = bytes, .shape = std::move(shape)};
}

TEST(TypicalSizes, TakeFewerShadersAndLoseNothingThere) {
  const Matmul problem = matmul(upTo(512), 2048, 8192, DType::f16);
  for (const DeviceCaps& caps : {hopper(), apple(), DeviceCaps{}}) {
    const Planner all(problem, caps);
    const Planner two(problem, caps, {.typicalSizes = {rowsOf(1, 8192), rowsOf(512, 8192)}});
    EXPECT_LE(two.shaders().size(), 3U);
    EXPECT_LT(two.shaders().size(), all.shaders().size());
    for (const std::int64_t m : {1, 512}) {
      EXPECT_LE(estimateOf(two, rowsOf(m, 8192)), 1.12 * estimateOf(all, rowsOf(m, 8192))) << m;
    }
    EXPECT_FALSE(two.plan(rowsOf(37, 8192)).run.dispatches.empty());
  }
}

TEST(TypicalSizes, MustBeSizesOfTheProblem) {
  const Options options{.typicalSizes = {rowsOf(1, 8), rowsOf(9, 8)}};
  EXPECT_TRUE(failsWith(Planner::tryCreate(matmul(upTo(8), 8, 8), {}, options),
                        ErrorCode::invalidArgument,
                        "typicalSizes[1] is no size of the problem: a.shape is [9, 8]"));
}

TEST(MaxShaders, IsKeptWhereAnyKernelFitsIt) {
  Matmul problem = matmul(upTo(4096), 768, 3072, DType::f16);
  for (const std::int64_t cap : {1, 2, 3, 5}) {
    EXPECT_LE(std::ssize(Planner(problem, hopper(), {.maxShaders = cap}).shaders()), cap);
  }
  const Planner two(problem, hopper(),
                    {.typicalSizes = {rowsOf(1, 3072), rowsOf(4096, 3072)}, .maxShaders = 2});
  EXPECT_EQ(familyOf(two.plan(rowsOf(1, 3072)).run), "gemv");
  EXPECT_EQ(familyOf(two.plan(rowsOf(4096, 3072)).run), "subgroup_matrix");

  EXPECT_EQ(Planner(problem, {}, {.kernel = "tiled:split=4", .maxShaders = 1}).shaders().size(),
            2U);
  problem.constantB = true;
  EXPECT_EQ(Planner(problem, hopper(), {.maxShaders = 1}).shaders().size(), 2U);
  EXPECT_TRUE(failsWith(Planner::tryCreate(problem, {}, {.maxShaders = -1}),
                        ErrorCode::invalidArgument, "maxShaders is -1"));
}

TEST(MaxShaders, AreNotSpentOnAnAddendThatMightLieFarOff) {
  Matmul problem = matmul(upTo(512), 2048, 2048);
  problem.epilogue.addend = {.shape = {upTo(512), 2048}, .sharesOutputBuffer = true};
  Options options{.typicalSizes = {rowsOf(1, 2048), rowsOf(512, 2048)}};
  constexpr std::int64_t kArena = 256 << 20;
  Operands<Placement> apart{.a = inBuffer(1, kArena, {1, 2048}),
                            .b = inBuffer(2, kArena),
                            .addend = inBuffer(3, kArena),
                            .out = inBuffer(3, kArena)};
  apart.addend.offset = kArena - 8192;
  EXPECT_TRUE(Planner(problem, {}, options).tryRun(apart));

  options.maxShaders = 2;
  const Planner capped(problem, {}, options);
  EXPECT_EQ(capped.shaders().size(), 2U);
  EXPECT_EQ(familyOf(capped.plan(rowsOf(1, 2048)).run), "gemv");
  EXPECT_TRUE(failsWith(capped.tryRun(apart), ErrorCode::limitExceeded, "maxShaders"));
}

TEST(Scratch, OfAllSizesNeverChangesTheKernel) {
  constexpr std::int64_t kAmple = 1 << 28;
  for (const DeviceCaps& caps : {hopper(), DeviceCaps{}}) {
    const Planner planner(matmul(upTo(1024), 1024, 8192, DType::f16), caps);
    const std::int64_t bytes = planner.scratchBytes();
    bool splits = false;
    for (std::int64_t m = 1; m <= 1024; ++m) {
      Operands<Placement> operands{.a = inBuffer(1, kAmple, {m, 8192}),
                                   .b = inBuffer(2, kAmple),
                                   .out = inBuffer(3, kAmple)};
      const Stage free = planner.run(operands);
      splits = splits || free.scratchBytes > 0;
      for (const std::int64_t given : {bytes, kAmple}) {
        operands.scratch = inBuffer(4, given);
        ASSERT_EQ(planner.run(operands).kernel, free.kernel) << m;
      }
    }
    EXPECT_TRUE(splits);
  }
}

TEST(Resizing, FindsItsBindingsPreparedAtEverySize) {
  constexpr std::int64_t kBytes = 1 << 27;
  const auto serves = [](const Dispatch& x, const Dispatch& y) {
    const auto fields = [](const Binding& b) { return std::tuple(b.slot, b.offset, b.size); };
    return x.shader == y.shader && x.bindings[0].size == y.bindings[0].size &&
           std::ranges::equal(std::span(x.bindings).subspan(1), std::span(y.bindings).subspan(1),
                              {}, fields, fields);
  };
  const Matmul problem = matmul(upTo(3000), upTo(3000), upTo(3000), DType::f16);
  for (const char* kernel : {"", "subgroup_matrix:realign=1", "tiled:split=4"}) {
    const Planner planner(problem, hopper(), {kernel});
    Operands<Placement> operands{.a = inBuffer(1, kBytes),
                                 .b = inBuffer(2, kBytes),
                                 .out = inBuffer(3, kBytes),
                                 .scratch = inBuffer(4, planner.scratchBytes())};
    operands.b.offset = 512;
    const std::vector<Dispatch> prepared = internalsOf(planner).dispatchesAtAnySize(operands);
    for (const std::int64_t m : {1, 17, 3000}) {
      for (const std::int64_t n : {1, 130, 2999}) {
        for (const std::int64_t k : {0, 5, 3000}) {
          operands.a.shape = {m, k};
          operands.b.shape = {k, n};
          const Stage stage = internalsOf(planner).run(operands, Reach::buffer);
          for (const Dispatch& dispatch : stage.dispatches) {
            EXPECT_TRUE(std::ranges::any_of(
                prepared, [&](const Dispatch& known) { return serves(known, dispatch); }))
                << stage.kernel << " at " << m << "x" << n << "x" << k;
          }
        }
      }
    }
  }
}

TEST(Resizing, PreparesNothingOnAScratchThatItLacks) {
  // The bound of K could be cut, so split-K stands by, but these strides never need it.
  const Matmul problem{.a = {.dtype = DType::f16,
                             .shape = {3, 3, 67, lengthUpTo(2)},
                             .strides = {136, 408, 2, 1227}},
                       .b = {.shape = {3, 1, 17, lengthUpTo(2)}, .strides = {35, 35, 2, 1}},
                       .transB = true};
  const Planner planner(problem, {.limits = {.maxStorageBufferBindingSize = 4096}}, {"naive"});
  ASSERT_EQ(planner.shaders().size(), 3U);
  ASSERT_EQ(planner.scratchBytes(), 0);
  const auto prepared = internalsOf(planner).dispatchesAtAnySize({.a = inBuffer(1, 1 << 16),
                                                                  .b = inBuffer(2, 1 << 16),
                                                                  .out = inBuffer(3, 1 << 16),
                                                                  .length = inBuffer(4, 4)});
  EXPECT_FALSE(prepared.empty());
  for (const Dispatch& dispatch : prepared) {
    EXPECT_EQ(std::ranges::count(dispatch.bindings, Slot::scratch, &Binding::slot), 0);
  }
}

TEST(Length, IsRefusedWhereItCannotEndALoop) {
  EXPECT_TRUE(isRefused(matmul(lengthUpTo(8), lengthUpTo(8), 4), "only one size"));
  EXPECT_TRUE(isRefused(matmul(lengthUpTo(10, 4), 8, 4), "up to one of its multiples"));
  EXPECT_TRUE(isRefused(
      Matmul{.a = {.shape = {2, 2}, .strides = {lengthUpTo(4), 1}}, .b = {.shape = {2, 2}}},
      "a.strides is [lengthUpTo(4), 1]"));
  EXPECT_TRUE(
      isRefused(Conv2d{.a = {.shape = {1, 1, lengthUpTo(8), 8}}, .b = {.shape = {1, 1, 3, 3}}},
                "a convolution's batch"));
  EXPECT_TRUE(isRefused(Matmul{.a = {.shape = {1, lengthUpTo(32)}},
                               .b = {.dtype = DType::u8, .shape = {4, 1, 16}},
                               .quantization = Quantization{.scales = {.shape = {4, 1}}}},
                        "a fixed K with quantized weights"));
}

TEST(Length, NeedsItsOwnWord) {
  const Planner planner(matmul(lengthUpTo(8), 4, 4), {});
  const Operands<Placement> tensors{
      .a = inBuffer(1, 512), .b = inBuffer(2, 512), .out = inBuffer(3, 512)};
  const auto refuses = [&](Placement length, std::string_view text, const Planner& of) {
    Operands<Placement> operands = tensors;
    operands.length = std::move(length);
    return failsWith(of.tryRun(operands), ErrorCode::invalidArgument, text);
  };
  EXPECT_TRUE(refuses({}, "length.buffer is missing", planner));
  EXPECT_TRUE(refuses({.buffer = 4, .bufferBytes = 8, .offset = 2}, "length.offset is 2", planner));
  EXPECT_TRUE(refuses({.buffer = 4, .bufferBytes = 8, .offset = 8}, "has 8 bytes", planner));
  EXPECT_TRUE(refuses(inBuffer(3, 512), "length is in the output's buffer", planner));
  EXPECT_TRUE(refuses(inBuffer(4, 4), "length is given", Planner(matmul(8, 4, 4), {})));
  EXPECT_TRUE(failsWith(planner.tryPlan(rowsOf(3, 4)), ErrorCode::invalidArgument,
                        "with the length at its bound"));
}

}  // namespace
}  // namespace wgemm::test

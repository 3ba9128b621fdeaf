// `Planner::scratchBytes` promises enough scratch for whatever was left out of the question.
#include <random>

#include "devices.h"

namespace wgemm::test {
namespace {

constexpr std::int64_t kAnyBuffer = std::int64_t{1} << 40;

/// Each operand in a buffer of its own, with just `scratchBytes` of scratch.
Operands<Placement> placed(Shape a, Shape b, std::int64_t scratchBytes) {
  return {.a = {.buffer = 1, .bufferBytes = kAnyBuffer, .shape = std::move(a)},
          .b = {.buffer = 2, .bufferBytes = kAnyBuffer, .shape = std::move(b)},
          .out = {.buffer = 3, .bufferBytes = kAnyBuffer},
          .scratch = {.buffer = 4, .bufferBytes = scratchBytes}};
}

testing::AssertionResult bindsWithin(const Planner& planner, const Operands<Placement>& operands) {
  const Result<Stage> stage = planner.tryRun(operands);
  if (!stage) return testing::AssertionFailure() << stage.error().what();
  for (const Dispatch& dispatch : stage.value().dispatches) {
    for (const auto& [slot, offset, size] : dispatch.bindings) {
      if (slot != Slot::scratch || offset + size <= operands.scratch.bufferBytes) continue;
      return testing::AssertionFailure() << "a binding of the scratch ends at " << offset + size;
    }
  }
  return testing::AssertionSuccess();
}

TEST(Scratch, ServesEveryRowCountOfALayerWhoseWeightsAreCut) {
  const Planner planner(matmul(upTo(2048), 11008, 4096), {});
  const std::int64_t bytes = planner.scratchBytes();
  std::int64_t mostUsed = 0;
  for (std::int64_t m = 0; m <= 2048; ++m) {
    ASSERT_TRUE(bindsWithin(planner, placed({m, 4096}, {}, bytes))) << "M = " << m;
    mostUsed = std::max(mostUsed, planner.run(placed({m, 4096}, {}, bytes)).scratchBytes);
  }
  constexpr std::int64_t kSumsOfARow = std::int64_t{2} * 11008 * 4;
  EXPECT_LT(bytes - mostUsed, kSumsOfARow) << "it asks for more than any size uses";
}

TEST(Scratch, SumsThatExceedItAreCutBeforeAKernelForFewRowsIsTaken) {
  const auto rows = [](std::int64_t m, std::int64_t k) {
    return Operands<Placement>{.a = {.shape = {m, k}}};
  };
  DeviceCaps plain = hopper();
  plain.subgroupMatrix = false;
  for (const DeviceCaps& caps : {hopper(), plain, DeviceCaps{}}) {
    // The shipped table splits k at 512 rows of the second.
    for (const auto& [n, k, type] :
         {std::tuple(11008, 4096, DType::f16), std::tuple(3072, 768, DType::f32)}) {
      Matmul problem = matmul(upTo(8192), n, k, type);
      problem.constantB = true;
      Options few;
      few.typicalSizes = {rows(1, k), rows(512, k)};
      few.maxShaders = 4;
      for (const Options& options : {Options{}, few}) {
        const Planner planner(problem, caps, options);
        for (const std::int64_t m : {1600, 3000, 6000, 8192}) {
          const Stage stage = planner.plan(rows(m, k)).run;
          EXPECT_NE(familyOf(stage), "gemv") << m << "x" << n << "x" << k;
          EXPECT_LE(stage.scratchBytes, planner.scratchBytes());
          if (options.maxShaders == 0 && m * n * 4 > (64 << 20))
            EXPECT_THAT(stage.kernel, testing::Not(testing::HasSubstr("split="))) << m;
        }
      }
    }
  }
}

TEST(Scratch, ServesAShorterKThatHasMoreSlices) {
  // Five steps of k make three slices of two, where four steps make four slices.
  const Planner planner(matmul(64, 64, upTo(40)), {}, {"tiled:tile=32x32x8,block=4x4,split=4"});
  for (std::int64_t k = 0; k <= 40; ++k) {
    ASSERT_TRUE(bindsWithin(planner, placed({64, k}, {k, 64}, planner.scratchBytes()))) << k;
  }
}

TEST(Scratch, ServesSmallerImagesWhoseBordersReachFurther) {
  DeviceCaps caps;
  caps.limits.maxStorageBufferBindingSize = 107 << 10;
  const Conv2d problem{.a = {.shape = {3, upTo(24), 29, 60}},
                       .b = {.shape = {42, 3, 3, 60}},
                       .layout = Layout::nhwc};
  const Planner planner(problem, caps);
  for (std::int64_t height = 3; height <= 24; ++height) {
    EXPECT_TRUE(bindsWithin(planner, placed({3, height, 29, 60}, {}, planner.scratchBytes())))
        << height;
  }
}

TEST(Scratch, ServesOperandsThatLieFarApartInTheOutputsBuffer) {
  Matmul problem = matmul(512, 512, 8);
  problem.a.sharesOutputBuffer = true;
  const Planner planner(problem, {});
  Operands<Placement> operands = placed({}, {}, planner.scratchBytes());
  operands.a = {.buffer = operands.out.buffer, .bufferBytes = kAnyBuffer, .offset = 200 << 20};
  EXPECT_TRUE(bindsWithin(planner, operands));
}

TEST(Scratch, ServesVaryingImagesThatLieFarFromTheOutput) {
  const Conv2d problem{.a = {.shape = {upTo(36), 1, upTo(1902), 680}, .sharesOutputBuffer = true},
                       .b = {.shape = {1, 1, 3, 3}}};
  const Planner planner(problem, {});
  for (const Shape& shape : {Shape{4, 1, 1421, 680}, Shape{1, 1, 3, 680}}) {
    Operands<Placement> operands = placed(shape, {}, planner.scratchBytes({.a = {.shape = shape}}));
    operands.a.buffer = operands.out.buffer;
    operands.a.offset = 200 << 20;
    EXPECT_TRUE(bindsWithin(planner, operands)) << shape[0];
  }
}

class RandomSizes : public testing::TestWithParam<int> {
 protected:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool chance(int oneIn) { return between(1, oneIn) == 1; }
  Dim dim(std::int64_t least, std::int64_t most) {
    return chance(3) ? Dim(between(least, most)) : upTo(between(least, most));
  }
  std::int64_t actual(const Dim& dim, std::int64_t least = 1) {
    return dim.varies ? between(least, dim.max) : dim.max;
  }

  /// Bindings so small that most sizes are cut, and buffers that the largest may not fit.
  DeviceCaps caps() {
    DeviceCaps device = chance(2) ? hopper() : DeviceCaps{};
    device.limits.maxStorageBufferBindingSize = between(16, 256) * 1024;
    device.limits.maxBufferSize = device.limits.maxStorageBufferBindingSize << between(1, 5);
    return device;
  }
  Options options() {
    constexpr std::array kKernels{"", "", "", "tiled", "tiled:split=3", "gemv:split=7"};
    return {kKernels.at(static_cast<std::size_t>(between(0, std::ssize(kKernels) - 1)))};
  }

  /// `draw` gives the shapes of a and b. Sizes that no scratch would help are passed over.
  template <class Draw>
  int countBinds(const Problem& problem, const Draw& draw) {
    // One draw to a call, as compilers evaluate arguments in different orders.
    const DeviceCaps device = caps();
    const Result<Planner> planner = Planner::tryCreate(problem, device, options());
    if (!planner) return 0;
    const Result<std::int64_t> bytes = planner.value().tryScratchBytes();
    int count = 0;
    for (int turn = 0; turn < 12; ++turn) {
      const auto [a, b] = draw();
      if (!planner.value().tryRun(placed(a, b, kAnyBuffer))) continue;
      EXPECT_TRUE(bindsWithin(planner.value(), placed(a, b, bytes.value())))
          << testing::PrintToString(a) << " by " << testing::PrintToString(b);
      ++count;
    }
    return count;
  }

 private:
  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
};

TEST_P(RandomSizes, EveryProductBindsWithinTheScratch) {
  int binds = 0;
  for (int turn = 0; turn < 30; ++turn) {
    const Dim batch = dim(1, 3), m = dim(1, 400), n = dim(1, 400), k = dim(1, 1500);
    const DType dtype = chance(2) ? DType::f16 : DType::f32;
    const bool transB = chance(2);
    const Matmul problem{.a = {dtype, {batch, m, k}},
                         .b = {dtype, {transB ? n : k, transB ? k : n}},
                         .transB = transB};
    binds += countBinds(problem, [&] {
      const std::int64_t depth = actual(k), columns = actual(n);
      return std::pair(Shape{actual(batch), actual(m), depth},
                       transB ? Shape{columns, depth} : Shape{depth, columns});
    });
  }
  EXPECT_GT(binds, 150);
}

TEST_P(RandomSizes, EveryConvolutionBindsWithinTheScratch) {
  int binds = 0;
  for (int turn = 0; turn < 15; ++turn) {
    const Dim batch = dim(1, 3), height = dim(3, 30), width = dim(3, 30);
    const std::int64_t inputs = between(1, 96), outputs = between(1, 96);
    const bool nhwc = chance(2);
    const auto inLayout = [&](auto n, auto c, auto h, auto w) {
      return nhwc ? std::vector{n, h, w, c} : std::vector{n, c, h, w};
    };
    const Conv2d problem{.a = {.shape = inLayout(batch, Dim(inputs), height, width)},
                         .b = {.shape = {3, 3, inputs, outputs}},
                         .layout = nhwc ? Layout::nhwc : Layout::nchw,
                         .filterLayout = FilterLayout::hwio};
    binds += countBinds(problem, [&] {
      const std::int64_t rows = actual(height, 3), columns = actual(width, 3);
      return std::pair(inLayout(actual(batch), inputs, rows, columns), Shape{});
    });
  }
  EXPECT_GT(binds, 50);
}

INSTANTIATE_TEST_SUITE_P(Scratch, RandomSizes, testing::Range(0, 4));

}  // namespace
}  // namespace wgemm::test

// Weights in several buffers, on the device.
#include <algorithm>

#include "devices.h"
#include "problem/declaration.h"
#include "tune/random.h"
#include "tune/workload.h"

namespace wgemm::test {
namespace {

constexpr std::int64_t kPartsN = 70, kPartsK = 64;

Matmul denseInParts(std::int64_t rowsPerBuffer) {
  return {.a = {.dtype = DType::f16, .shape = {upTo(40), kPartsK}},
          .b = {.dtype = DType::f16, .shape = {kPartsN, kPartsK}},
          .transB = true,
          .epilogue = {.bias = Tensor{.shape = {kPartsN}},
                       .addend = Tensor{.shape = {upTo(40), kPartsN}}},
          .rowsPerBuffer = rowsPerBuffer};
}

Matmul blocksInParts(std::int64_t rowsPerBuffer) {
  Matmul problem = denseInParts(rowsPerBuffer);
  problem.transB = false;
  problem.b = {.dtype = DType::u8, .shape = {kPartsN, 36}};
  problem.blockFormat = BlockFormat::q4_0;
  return problem;
}

Matmul codesInParts(std::int64_t rowsPerBuffer) {
  Matmul problem = denseInParts(rowsPerBuffer);
  problem.transB = false;
  problem.b = {.dtype = DType::u8, .shape = {kPartsN, 2, 16}};
  problem.quantization = {.scales = {.dtype = DType::f16, .shape = {kPartsN, 2}},
                          .zeroPoints = Tensor{.dtype = DType::u8, .shape = {kPartsN, 1}}};
  return problem;
}

/// A problem's random operands at their largest. Each part of b has poison around it, and lies at
/// another offset.
class PartedOperands {
 public:
  PartedOperands(const Context& context, const Matmul& problem)
      : gpu_(context), workload_(workloadOf(problem, {}, context.caps().limits)) {
    for (const Slot slot : kTensorSlots) {
      const std::optional<RandomOperand>& operand = workload_.operands[slot];
      if (!operand) continue;
      data_[slot].resize(static_cast<std::size_t>(operand->bytes));
      fillRandomly(data_[slot], operand->dtype, slot, operand->blockFormat);
      if (slot != Slot::b) views[slot].buffer = buffers_.emplace_back(gpu_.upload(data_[slot]));
    }
    views.a.shape = workload_.operands.a.value().shape;
    for (const auto& [begin, end] : workload_.parts) {
      const std::int64_t offset = std::ssize(views.b.parts) % 3 * problem.b.alignment;
      std::vector bytes(static_cast<std::size_t>(offset + end - begin + 64), std::byte{0xff});
      std::copy(data_.b.begin() + begin, data_.b.begin() + end, bytes.begin() + offset);
      views.b.parts.push_back({buffers_.emplace_back(gpu_.upload(bytes)), offset});
    }
  }

  /// Runs it into a poisoned output, and verifies its `m` rows.
  [[nodiscard]] testing::AssertionResult isRight(const BoundOp& bound, std::int64_t m) const {
    gpu_.write(views.out.buffer, std::vector(data_.out.size(), std::byte{0xff}));
    gpu_.submit(bound);
    const std::vector<std::byte> out = gpu_.read(views.out.buffer, std::ssize(data_.out));
    Operands<HostTensor> tensors;
    for (const Slot slot : kTensorSlots) {
      const std::optional<RandomOperand>& operand = workload_.operands[slot];
      if (!operand) continue;
      tensors[slot] = {operand->dtype, slot == Slot::out ? out : data_[slot], operand->shape};
      tensors[slot].strides = operand->strides;
      if (slot == Slot::a || slot == Slot::addend || slot == Slot::out) tensors[slot].shape[0] = m;
    }
    const Verification found = verify(workload_.problem, tensors);
    return testing::AssertionResult(found.passed() && found.checked > 0)
           << bound.kernel() << ": " << found.failures << " of " << found.checked << " are wrong";
  }

  Operands<BufferView> views;

 private:
  gpu::Gpu gpu_;
  Workload workload_;
  Operands<std::vector<std::byte>> data_;
  std::vector<gpu::Buffer> buffers_;
};

testing::AssertionResult runsInParts(const Matmul& problem, const std::string& kernel) {
  const Context& context = sharedContext();
  const PartedOperands operands(context, problem);
  const Op op = context.compile(problem, {.kernel = kernel, .maxShaders = 1});
  return operands.isRight(op.bind(operands.views), problem.a.shape[0].max);
}

TEST(PartsOnDevice, EachKindOfWeightsIsRightWithAShorterLastBuffer) {
  for (const auto make : {denseInParts, blocksInParts, codesInParts}) {
    EXPECT_TRUE(runsInParts(make(32), "tiled:split=0"));
    EXPECT_TRUE(runsInParts(make(27), "gemv:split=2"));
  }
}

TEST(PartsOnDevice, TheyMayBeEqualOrSingleRowsOrOnlyOne) {
  for (const std::int64_t rows : {35, 1, 1000})
    EXPECT_TRUE(runsInParts(denseInParts(rows), "direct")) << rows;
}

TEST(PartsOnDevice, RowsMayBePaddedAndTheOutputTransposed) {
  Matmul problem = denseInParts(27);
  problem.b.strides = {kPartsK + 3, 1};
  problem.b.alignment = 2;
  problem.out.strides = {1, 40};
  EXPECT_TRUE(runsInParts(problem, "tiled"));
}

TEST(PartsOnDevice, GatedIntegerAndRoundedProductsAreRight) {
  Matmul gated = blocksInParts(26);
  gated.gated = Gating::interleaved;
  gated.epilogue.activation = Activation::silu;
  EXPECT_TRUE(runsInParts(gated, "tiled"));

  Matmul integer = denseInParts(27);
  integer.a.dtype = DType::u8;
  integer.b.dtype = DType::i8;
  integer.integer = {.bZeroPoint = Tensor{.dtype = DType::i8, .shape = {kPartsN}},
                     .bScale = Tensor{.shape = {kPartsN}}};
  EXPECT_TRUE(runsInParts(integer, ""));

  Matmul rounded = codesInParts(27);
  rounded.precision.int8Inputs = true;
  EXPECT_TRUE(runsInParts(rounded, "int8_inputs"));
}

TEST(PartsOnDevice, TheyStayBoundWhenMChanges) {
  const Context& context = sharedContext();
  // Equal parts at equal offsets differ in nothing but their buffers.
  Matmul problem = denseInParts(16);
  problem.epilogue = {};
  const PartedOperands operands(context, problem);
  const ResizableOp bound =
      context.compile(problem, {.maxShaders = 2}).bindResizable(operands.views);
  for (const std::int64_t m : {1, 40, 3}) {
    bound.resize({.a = {.shape = {m, kPartsK}}});
    EXPECT_TRUE(operands.isRight(bound, m)) << m;
  }
  EXPECT_TRUE(failsWith(bound.tryResize({.b = {.parts = {{}}}}), ErrorCode::invalidArgument,
                        "b has other parts at resize"));
}

TEST(PartsOnDevice, ABufferWithoutStorageUsageIsNamed) {
  const Context& context = sharedContext();
  PartedOperands operands(context, denseInParts(32));
  const gpu::Buffer uniform = gpu::Gpu(context).createBuffer(8192, WGPUBufferUsage_Uniform);
  operands.views.b.parts[1] = {uniform};
  const Op op = context.compile(denseInParts(32), {.kernel = "tiled:split=0", .maxShaders = 1});
  EXPECT_TRUE(failsWith(op.tryBind(operands.views), ErrorCode::invalidArgument,
                        "b[1].buffer lacks STORAGE"));
}

TEST(PartsOnDevice, MeasureAndTuneRunOnThem) {
  const Context context(sharedContext().instance(), sharedContext().device());
  Matmul problem = blocksInParts(27);
  problem.a.shape[0] = 1;
  problem.epilogue = {};
  const Measurement measured = context.measure(problem, {.seconds = 0, .copies = 2});
  EXPECT_TRUE(measured.verification.passed());
  EXPECT_EQ(measured.flops, 2.0 * kPartsN * kPartsK);
  const Tuned tuned = context.tune(problem, {.seconds = 0});
  EXPECT_EQ(context.compile(problem).planner().explain().front().reason,
            "the tuning table names it")
      << tuned.entry.kernel;
}

TEST(PartsOnDevice, OneCallSplitsWeightsThatNoBufferHolds) {
  const Context& context = sharedContext(true);
  constexpr std::int64_t kWidth = 1024;
  const std::int64_t n = context.caps().limits.maxBufferSize / (4 * kWidth) + 5;
  const std::vector<float> a(kWidth, 1);
  std::vector<float> b(static_cast<std::size_t>(n * kWidth));
  std::vector<float> expected;
  for (std::int64_t row = 0; row < n; ++row)
    b[static_cast<std::size_t>(row * kWidth + row % kWidth)] = expected.emplace_back(row);
  EXPECT_TRUE(context.matmul({a, {1, kWidth}}, {b, {n, kWidth}}, {.transB = true}).floats() ==
              expected);
}

}  // namespace
}  // namespace wgemm::test

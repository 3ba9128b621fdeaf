#include <limits>

#include "devices.h"

namespace wgemm::test {
namespace {

TEST(Errors, ShapesThatDisagreeAreNamed) {
  EXPECT_TRUE(isRefused(Matmul{.a = {.shape = {2, 3}}, .b = {.shape = {4, 5}}},
                        "a.shape is [2, 3] and b.shape is [4, 5]; expected them to agree on K"));
  EXPECT_TRUE(isRefused(Matmul{.a = {.shape = {2, 4, 4}}, .b = {.shape = {3, 4, 4}}}, "broadcast"));
  EXPECT_TRUE(isRefused(Matmul{.a = {.shape = {}}, .b = {.shape = {4}}}, "at least one axis"));
  EXPECT_TRUE(isRefused(matmul(2, -3, 4), "b.shape is [4, -3]"));

  Matmul problem = matmul(2, 3, 4);
  problem.epilogue = {.bias = Tensor{.shape = {2}}};
  EXPECT_TRUE(isRefused(problem, "bias.shape is [2]; expected 3"));
  problem.epilogue = {.addend = Tensor{.shape = {3, 3}}};
  EXPECT_TRUE(isRefused(problem, "addend.shape is [3, 3]; expected 2"));
  problem.epilogue = {};
  problem.out.strides = {2, 1};
  EXPECT_TRUE(isRefused(problem, "out.strides is [2, 1]"));
}

TEST(Errors, ConvolutionAttributesAreNamed) {
  const Conv2d good{.a = {.shape = {1, 6, 4, 4}}, .b = {.shape = {6, 6, 3, 3}}};
  Conv2d conv = good;
  conv.stride = {1, 0};
  EXPECT_TRUE(isRefused(conv, "stride is [1, 0]"));
  conv = good;
  conv.groups = 4;
  EXPECT_TRUE(isRefused(conv, "groups is 4; expected it to divide the 6 input"));
  conv.groups = 2;
  EXPECT_TRUE(isRefused(conv, "expected 3 input channels"));
  conv = good;
  conv.dilation = {3, 1};
  conv.pads = {1, 0, 1, 0};
  EXPECT_TRUE(isRefused(conv, "height is 3 (7 with dilation 3); expected at most 6"));
}

TEST(Errors, OtherConvolutionsAreToldInTheirOwnTerms) {
  const Tensor signal{.shape = {1, 6, 4}};
  const Tensor filter{.shape = {6, 6, 3}};
  EXPECT_TRUE(isRefused(Conv1d{.a = signal, .b = filter, .stride = 0}, "stride is [0]"));
  EXPECT_TRUE(
      isRefused(Conv1d{.a = signal, .b = filter, .dilation = 2}, "filter's length is 3 (5"));
  EXPECT_TRUE(isRefused(Conv1d{.a = {.shape = {1, 6, 4, 4}}, .b = filter}, "expected three axes"));
  EXPECT_TRUE(isRefused(Conv1d{.a = signal, .b = filter, .filterLayout = FilterLayout::iohw},
                        "filterLayout is iohw; expected oihw"));

  using Transposed = ConvTranspose;
  EXPECT_TRUE(isRefused(Transposed{.a = {.shape = {6, 4}}, .b = filter}, "three or four axes"));
  EXPECT_TRUE(isRefused(Transposed{.a = signal, .b = filter, .stride = {2, 2}},
                        "stride is [2, 2]; expected 1 number(s), as a has 3 axes"));
  EXPECT_TRUE(isRefused(Transposed{.a = signal, .b = filter, .stride = {5000}}, "from 1 to 2^12"));
  EXPECT_TRUE(isRefused(Transposed{.a = signal, .b = filter, .stride = {2}, .outputPadding = {2}},
                        "outputPadding is [2]; expected under 2"));
  EXPECT_TRUE(isRefused(Transposed{.a = signal, .b = filter, .pads = {3, 3}},
                        "add up to 6; expected less than 6"));
  EXPECT_TRUE(isRefused(Transposed{.a = signal, .b = {.shape = {2, 6, 3}}},
                        "in iohw; expected 6 input channels"));
}

TEST(Errors, TheEpiloguesOperandsAreNamed) {
  const auto with = [](const Epilogue& epilogue, DType dtype = DType::f32) {
    return Matmul{.a = {.dtype = dtype, .shape = {2, 3}},
                  .b = {.dtype = dtype, .shape = {3, 4}},
                  .epilogue = epilogue};
  };
  const Tensor three{.shape = {3}};
  const Tensor four{.shape = {4}};
  EXPECT_TRUE(isRefused(with({.activation = Activation::prelu}), "slopes is missing"));
  EXPECT_TRUE(isRefused(with({.slopes = four}), "activation is none; expected prelu"));
  EXPECT_TRUE(isRefused(with({.channelScale = three}), "channelScale.shape is [3]; expected 4"));
  EXPECT_TRUE(isRefused(with({.multiplier = three}), "multiplier.shape is [3]; expected 4"));
  EXPECT_TRUE(
      isRefused(with({.residual = Tensor{.shape = {1, 2, 4}}}), "residual.shape is [1, 2, 4]"));
  EXPECT_TRUE(isRefused(with({.inputActivation = Activation::prelu}), "inputActivation is prelu"));
  EXPECT_TRUE(
      isRefused(with({.residual = four}, DType::i8), "residual is set and out.dtype is i32"));
  EXPECT_TRUE(isRefused(with({.inputActivation = Activation::relu}, DType::i8), "expected floats"));
}

TEST(Errors, QuantizedWeightsWithABatchAxisAreToldSo) {
  for (const std::vector<Dim>& codes : {std::vector<Dim>{2, 8, 2, 16}, {2, 8, 32}}) {
    EXPECT_TRUE(isRefused(Matmul{.a = {.shape = {2, 3, 64}},
                                 .b = {.dtype = DType::u8, .shape = codes},
                                 .quantization = Quantization{.scales = {.shape = {2, 8, 2}}}},
                          "quantized weights have no batch axis"));
  }
}

TEST(Errors, QuantizedOperandsAreToldTheirShapes) {
  const Matmul good{.a = {.shape = {1, 80}},
                    .b = {.dtype = DType::u8, .shape = {5, 3, 16}},
                    .quantization = Quantization{.scales = {.shape = {15}}}};
  const auto changed = [&](const Quantization& quantization) {
    Matmul problem = good;
    problem.quantization = quantization;
    return problem;
  };
  EXPECT_TRUE(Planner::tryCreate(good, {}));
  EXPECT_TRUE(isRefused(changed({.bits = 3}), "bits is 3; expected one of 2, 4, 8"));
  EXPECT_TRUE(isRefused(changed({.blockSize = 48}), "block size is 48"));
  EXPECT_TRUE(isRefused(changed({.blockSize = 64}), "expected [5, 2, 32]"));
  EXPECT_TRUE(isRefused(changed({.scales = {.shape = {3, 5}}}),
                        "scales.shape is [3, 5]; expected [5, 3] or [15]"));
  EXPECT_TRUE(isRefused(changed({.scales = {.shape = {15}},
                                 .zeroPoints = Tensor{.dtype = DType::u8, .shape = {5, 3}}}),
                        "expected [5, 2] or [10]"));
}

class Bind : public testing::Test {
 protected:
  [[nodiscard]] testing::AssertionResult refuses(std::string_view part) const {
    return failsWith(Planner(problem, {}).tryRun(operands), ErrorCode::invalidArgument, part);
  }

 public:
  Matmul problem = matmul(upTo(8), 8, 8);
  Operands<Placement> operands{.a = {.buffer = 1, .bufferBytes = 256, .shape = {8, 8}},
                               .b = {.buffer = 2, .bufferBytes = 256},
                               .out = {.buffer = 3, .bufferBytes = 1024}};
};

TEST_F(Bind, ChecksSizes) {
  EXPECT_TRUE(Planner(problem, {}).tryRun(operands));
  operands.a.shape = {9, 8};
  EXPECT_TRUE(refuses("a.shape is [9, 8] at bind; expected [upTo(8), 8]"));
  operands.a.shape = {};
  EXPECT_TRUE(refuses("a.shape is missing"));
}

TEST_F(Bind, ChecksBuffers) {
  operands.out.offset = 4;
  EXPECT_TRUE(refuses("out.offset is 4; expected a multiple of 256"));
  operands.b.bufferBytes = 252;
  EXPECT_TRUE(refuses("b.buffer has 252 bytes; expected at least 256"));
  operands.a.storageUsage = false;
  EXPECT_TRUE(refuses("a.buffer lacks STORAGE"));
}

TEST_F(Bind, RefusesOffsetsOfCodesThatWouldOverflow) {
  problem.b = {.dtype = DType::u8, .shape = {8, 1, 8}};
  problem.quantization = Quantization{.scales = {.shape = {8, 1}}};
  operands.scales = {.buffer = 4, .bufferBytes = 256};
  operands.b.offset = std::numeric_limits<std::int64_t>::min();
  EXPECT_TRUE(refuses("b.offset is -9223372036854775808"));
  operands.b.offset = std::numeric_limits<std::int64_t>::max() - 255;
  EXPECT_TRUE(refuses("b.buffer has 256 bytes"));
}

TEST_F(Bind, ChecksWhatSharesTheOutputsBuffer) {
  operands.b = {.buffer = 3, .bufferBytes = 1024, .offset = 256};
  EXPECT_TRUE(refuses("b.sharesOutputBuffer true"));
  problem.b.sharesOutputBuffer = true;
  EXPECT_TRUE(Planner(problem, {}).tryRun(operands));
  operands.b.offset = 0;
  EXPECT_TRUE(refuses("b (bytes 0 to 256) overlaps out"));
}

TEST_F(Bind, TakesOnlyAnAddendThatIsExactlyTheOutput) {
  problem.epilogue.addend =
      Tensor{.shape = {upTo(8), 8}, .alignment = 4, .sharesOutputBuffer = true};
  operands.addend = operands.out;
  EXPECT_TRUE(Planner(problem, {}).tryRun(operands));
  operands.addend.offset = 4;
  EXPECT_TRUE(refuses("addend (bytes 4 to 260) overlaps out"));
}

TEST_F(Bind, TakesOnlyWeightsThatWerePackedForIt) {
  problem.constantB = true;
  EXPECT_TRUE(refuses("b is a plain buffer"));
  operands.b.packing = Planner(problem, {}).packing();
  EXPECT_TRUE(Planner(problem, hopper(), {.kernel = "naive"}).tryRun(operands));
  problem.transB = true;
  EXPECT_TRUE(refuses("packed weights of another"));
}

}  // namespace
}  // namespace wgemm::test

// The program on GGUF's blocks, bf16, 2-bit codes and gated layers.
#include <nlohmann/json.hpp>

#include "gguf_file.h"
#include "program.h"

namespace wgemm::cli::gguf {
namespace {

using nlohmann::json;

class Weights : public Program {
 protected:
  Weights() {
    Values x(64, 1);
    std::fill_n(x.begin() + 32, 32, -2);
    write("x.npy", npy("<f4", "2, 32", bytesOf(x)));
    write(
        "m.gguf",
        file({{"blocks", {32, 4}, kQ8_0, blocks},
              {"experts", {32, 2, 2}, kQ8_0, blocks},
              {"row", {32}, kQ8_0, halves(1)},
              {"bias", {4}, kF32, bytesOf<float>({1, 2, 3, 4})},
              {"f32", {3, 2}, kF32, bytesOf<float>({1, 0, 0, 0, 1, 1})},
              {"f16", {3, 2}, kF16, bytesOf<std::uint16_t>({0x3c00, 0, 0, 0, 0x3c00, 0x3c00})},
              {"bf16", {3, 2}, kBf16, bytesOf<std::uint16_t>({0x3f80, 0, 0, 0, 0x3f80, 0x3f80})}}));
    // 255 and 2, whose sum has nine bits, and then 1 and 1.
    write("m.safetensors", safetensors(R"({
        "x": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]},
        "w": {"dtype": "BF16", "shape": [2, 1], "data_offsets": [4, 8]},
        "x4": {"dtype": "BF16", "shape": [1, 1, 2, 1], "data_offsets": [0, 4]},
        "w4": {"dtype": "BF16", "shape": [1, 1, 2, 1], "data_offsets": [4, 8]}})",
                                       bytesOf<std::uint16_t>({0x437f, 0x4000, 0x3f80, 0x3f80})));
  }

  testing::AssertionResult gives(const std::string& command, const Shape& shape,
                                 const Values& expected) {
    if (testing::AssertionResult ran = succeeds(command + " -o y.npy --verify"); !ran) return ran;
    const HostArray y = load("y.npy");
    return testing::AssertionResult(y.shape == shape && y.floats() == expected)
           << testing::PrintToString(y.shape) << testing::PrintToString(y.floats());
  }

  json problemOf(const std::string& words) {
    EXPECT_TRUE(succeeds("explain " + words + " --json --caps caps.json"));
    return json::parse(out).at("problem");
  }

  void SetUp() override { write("caps.json", "{}"); }

  /// Against a row of ones they give 16, 32, -48 and 64.
  const std::string blocks = halves(1) + halves(2) + halves(-3) + halves(4);
  const Values products{16, 32, -48, 64, -32, -64, 96, -128};
};

TEST_F(Weights, MultipliesByBlocks) {
  EXPECT_TRUE(gives("matmul x.npy m.gguf:blocks", {2, 4}, products));
  EXPECT_FALSE(contains(err, "warning"));
  EXPECT_TRUE(gives("matmul x.npy m.gguf:blocks --bias m.gguf:bias --constant --trans-b", {2, 4},
                    {17, 34, -45, 68, -31, -62, 99, -124}));
  EXPECT_TRUE(contains(err, "warning: --trans-b has no effect"));
  EXPECT_TRUE(gives("matmul x.npy m.gguf:row", {2, 1}, {16, -32}));
}

TEST_F(Weights, TakesExpertsAsABatch) {
  EXPECT_TRUE(
      gives("matmul x.npy m.gguf:experts", {2, 2, 2}, {16, 32, -32, -64, -48, 64, 96, -128}));
}

TEST_F(Weights, TakesBlocksFromAnArrayOfBytes) {
  write("blocks.npy", npy("|u1", "4, 34", blocks));
  EXPECT_TRUE(gives("matmul x.npy blocks.npy --format q8_0", {2, 4}, products));
}

TEST_F(Weights, TakesFloatsFromGgufAsRowsOfK) {
  for (const std::string name : {"f32", "f16", "bf16 --trans-b"})
    EXPECT_TRUE(gives("matmul a.npy m.gguf:" + name, {2, 2}, {1, 5, 4, 11})) << name;
  EXPECT_TRUE(contains(err, "warning: --trans-b has no effect"));
  ASSERT_TRUE(succeeds("quantize m.gguf:f32 -o q.npy --scales s.npy"));
  EXPECT_EQ(load("s.npy").shape, (Shape{2, 1}));
}

TEST_F(Weights, RefusesWhatContradictsAGgufTensor) {
  const std::string call = "matmul x.npy m.gguf:blocks -o y.npy ";
  EXPECT_TRUE(isRefused(call + "--format Q4_0", "--format is Q4_0; expected Q8_0 or none"));
  EXPECT_TRUE(isRefused(call + "--bits 8 --scales x.npy", "expected neither --bits nor --scales"));
  EXPECT_TRUE(isRefused(call + "--bits 8 --format Q8_0", "expected only one of them"));
  EXPECT_TRUE(isRefused(call + "--bias m.gguf:row", "m.gguf:row: it holds Q8_0 blocks"));
  EXPECT_TRUE(isRefused(call + "--trans-a", "so K is 2; expected 32, the weights in a row of m."));
  EXPECT_TRUE(isRefused("matmul a.npy m.gguf:f16 -o y.npy --format Q8_0", "it holds float16"));
  EXPECT_TRUE(isRefused("matmul x.npy m.gguf -o y.npy", "name a tensor, as FILE:NAME"));
}

TEST_F(Weights, GatesByHalvesOrByNeighbours) {
  const std::string call = "matmul x.npy m.gguf:blocks --activation relu --gated ";
  EXPECT_TRUE(gives(call + "halves", {2, 2}, {16 * -48, 32 * 64, 0, 0}));
  EXPECT_TRUE(gives(call + "Interleaved", {2, 2}, {16 * 32, 0, 0, 96 * -128}));
  EXPECT_TRUE(gives("matmul a.npy b.npy --gated halves", {2, 1}, {58 * 64, 139 * 154}));
  EXPECT_TRUE(isRefused("matmul b.npy a.npy -o y.npy --gated halves", "even N"));
  EXPECT_TRUE(isRefused("matmul a.npy b.npy -o y.npy --gated swiglu", "halves, interleaved"));
}

TEST_F(Weights, QuantizesTheInputsOnlyIfAllowed) {
  const std::string call = "matmul x.npy m.gguf:blocks -o y.npy --verify --kernel int8_inputs";
  EXPECT_TRUE(isRefused(call, "it needs precision.int8Inputs"));
  ASSERT_TRUE(succeeds(call + " --int8-inputs"));
  EXPECT_TRUE(contains(err, "kernel: int8_inputs"));
  EXPECT_FALSE(contains(err, "warning"));
  for (const std::string idle : {"matmul 8", "conv2d 1x1x1x1 1x1x1", "attention 1x1x1x1x8"}) {
    problemOf(idle + " --int8-inputs");
    EXPECT_TRUE(contains(err, "warning: --int8-inputs has no effect"));
  }
}

TEST_F(Weights, TakesThePermissionsOfFasterArithmetic) {
  const auto precision = problemOf("conv2d 1x4x8x8 4x3x3 --winograd --split-f32").at("precision");
  EXPECT_EQ(precision.at("winograd"), true);
  EXPECT_EQ(precision.at("splitF32"), true);
  const std::string call = "bench conv2d 1x4x8x8 4x3x3 --seconds 0.01 --kernel winograd";
  EXPECT_TRUE(isRefused(call, "it needs precision.winograd"));
  EXPECT_TRUE(succeeds(call + " --winograd"));
}

TEST_F(Weights, RoundsToBf16OnlyIfAsked) {
  const std::string call = "matmul m.safetensors:x m.safetensors:w";
  EXPECT_TRUE(gives(call, {1, 1}, {257}));
  EXPECT_FALSE(contains(err, "note:"));
  EXPECT_TRUE(gives(call + " --out-dtype bf16", {1, 1}, {256}));
  EXPECT_EQ(load("y.npy").dtype, DType::f32);
  EXPECT_TRUE(contains(err, "note: y.npy: the bf16 values are written as float32"));
  EXPECT_TRUE(gives("conv2d m.safetensors:x4 m.safetensors:w4", {1, 1, 1, 1}, {257}));
  EXPECT_TRUE(gives("attention m.safetensors:w4 m.safetensors:w4 m.safetensors:x4", {1, 1, 2, 1},
                    {128.5, 128.5}));
}

TEST_F(Weights, GivesBf16WeightsScalesOfF32UnlessAsked) {
  const std::string call = "quantize m.safetensors:w -o q.npy --scales s.npy";
  ASSERT_TRUE(succeeds(call));
  EXPECT_FLOAT_EQ(load("s.npy").floats().at(0), 1.0F / 7);
  ASSERT_TRUE(succeeds(call + " --scale-dtype bf16"));
  EXPECT_EQ(load("s.npy").dtype, DType::f32);
  EXPECT_EQ(load("s.npy").floats(), Values{147.0 / 1024});
}

TEST_F(Weights, MultipliesByCodesOfTwoBits) {
  write("w.npy", npy("<f4", "3, 1", bytesOf<float>({-4, 2, -2})));
  ASSERT_TRUE(succeeds("quantize w.npy -o q.npy --scales s.npy --bits 2"));
  EXPECT_TRUE(gives("matmul a.npy q.npy --bits 2 --scales s.npy", {2, 1}, {-6, -18}));
}

TEST_F(Weights, DescribesProblemsWithoutData) {
  const json experts = problemOf(
      "matmul 3x8x512 --format q4_k --batch 2 --gated halves "
      "--int8-inputs --dtype bf16 --bias");
  EXPECT_EQ(err, "");
  EXPECT_EQ(experts.at("blockFormat"), "Q4_K");
  EXPECT_EQ(experts.at("b").at("shape"), (json{2, 8, 288}));
  EXPECT_EQ(experts.at("a").at("dtype"), "bf16");
  EXPECT_EQ(experts.at("gated"), "halves");
  EXPECT_EQ(experts.at("precision").at("int8Inputs"), true);
  for (const std::string shared : {"--batch 2 --shared-b", "--vary batch=4"})
    EXPECT_EQ(problemOf("matmul 3x8x32 --format MXFP4 " + shared).at("b").at("shape"),
              (json{8, 17}));
  EXPECT_EQ(problemOf("matmul 3x8x32 --bits 2").at("b").at("shape"), (json{8, 1, 8}));

  problemOf("matmul 3x8x32 --format Q4_0 --trans-b --b-dtype f16");
  EXPECT_TRUE(contains(err, "warning: --trans-b has no effect"));
  EXPECT_TRUE(contains(err, "warning: --b-dtype has no effect"));
  EXPECT_TRUE(isRefused("emit matmul 3x8x32 --format Q4_K", "K is 32; expected a multiple of 256"));
  EXPECT_TRUE(isRefused("emit matmul 256 --format Q4_K_M", "expected one of Q4_0, Q4_1"));
  EXPECT_TRUE(isRefused("emit matmul 256 --format Q4_K --bits 4", "expected only one of them"));
}

TEST_F(Weights, TakesThemInSeveralBuffers) {
  EXPECT_TRUE(gives("matmul x.npy m.gguf:blocks --rows-per-buffer 3", {2, 4}, products));
  EXPECT_TRUE(succeeds("bench matmul 2x8x64 --bits 4 --rows-per-buffer 3 --seconds 0"));

  const std::string vocabulary = "emit matmul 1x128256x4096 --format Q6_K --caps caps.json --json";
  EXPECT_TRUE(isRefused(vocabulary, "with rowsPerBuffer"));
  ASSERT_TRUE(succeeds(vocabulary + " --rows-per-buffer 65536"));
  EXPECT_EQ(json::parse(out).at("partBytes").size(), 2U);
}

TEST_F(Weights, BenchesAndTunesThem) {
  write("model.txt",
        "matmul 2x8x256 --format q6_k --gated interleaved --int8-inputs\n"
        "matmul-integer 2x8x32 --dtype u8 --a-zero-point\n");
  ASSERT_TRUE(succeeds("tune file model.txt --seconds 0"));
  EXPECT_TRUE(contains(out, "matmul 2x8x256 f32, gated (interleaved), Q6_K weights, int8 inputs"));
  EXPECT_TRUE(contains(out, "matmul-integer 2x8x32 u8, zero points"));
  ASSERT_TRUE(succeeds("bench matmul 2x8x64 --format iq4_nl --dtype bf16 --seconds 0 --json"));
  EXPECT_EQ(json::parse(out).at("results").at(0).at("verification").at("checked"), 16);
}

}  // namespace
}  // namespace wgemm::cli::gguf

#include <nlohmann/json.hpp>

#include "program.h"

namespace wgemm::cli {
namespace {

using nlohmann::json;

TEST_F(Program, MultipliesAndNamesTheKernel) {
  for (const std::string family : {"naive", "tiled", "gemv"}) {
    ASSERT_TRUE(succeeds("matmul a.npy b.npy -o c.npy --verify --kernel " + family));
    EXPECT_EQ(load("c.npy").shape, (Shape{2, 2}));
    EXPECT_EQ(load("c.npy").floats(), (Values{58, 64, 139, 154}));
    EXPECT_TRUE(contains(err, "kernel: " + family));
    EXPECT_EQ(out, "");
  }
}

TEST_F(Program, AppliesEverySettingOfAProduct) {
  write("bias.npy", npy("<f8", "2,", bytesOf<double>({-40, 10})));
  write("d.npy", npy("<i4", "2, 1", bytesOf<int>({1, 3})));
  ASSERT_TRUE(
      succeeds("matmul b.npy a.npy -o c.npy --trans-a --trans-b --alpha 0.5 --bias bias.npy "
               "--add d.npy --beta -2 --activation LeakyRelu --slope 0.25 --out-dtype FP16 "
               "--constant --default-limits"));
  EXPECT_TRUE(contains(err, "bias.npy: converted from float64 to f32"));
  EXPECT_EQ(load("c.npy").dtype, DType::f16);
  EXPECT_EQ(load("c.npy").floats(), (Values{-3.25, 77.5, -3.5, 81}));
}

TEST_F(Program, WritesAnEmptyResult) {
  write("empty.npy", npy("<f4", "0, 3", ""));
  ASSERT_TRUE(succeeds("matmul empty.npy b.npy -o c.npy"));
  EXPECT_EQ(load("c.npy").shape, (Shape{0, 2}));
}

TEST_F(Program, ConvolvesWithAFilterFromSafetensors) {
  write("x.npy", npy("|u1", "1, 4, 4, 1", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}));
  write("m.safetensors",
        safetensors(R"({"w": {"dtype": "F32", "shape": [3, 3, 1, 1], "data_offsets": [0, 36]}})",
                    bytesOf(Values(9, 1))));
  ASSERT_TRUE(
      succeeds("conv2d x.npy m.safetensors:w -o y.npy --layout NHWC --filter-layout hwio --stride "
               "2 --pad same-lower"));
  EXPECT_EQ(load("y.npy").shape, (Shape{1, 2, 2, 1}));
  EXPECT_EQ(load("y.npy").floats(), (Values{14, 30, 57, 99}));
}

TEST_F(Program, ConvolvesSignalsBothWays) {
  write("x.npy", npy("<f4", "1, 1, 3", bytesOf<float>({1, 2, 3})));
  write("w.npy", npy("<f4", "1, 1, 3", bytesOf<float>({1, 10, 100})));
  ASSERT_TRUE(succeeds(
      "conv-transpose x.npy w.npy -o y.npy --stride 2 --pad 1 --output-padding 1 --verify"));
  EXPECT_EQ(load("y.npy").floats(), (Values{10, 102, 20, 203, 30, 300}));
  ASSERT_TRUE(succeeds("conv1d x.npy w.npy -o y.npy --pad 2,0 --layout NCW --filter-layout oiw"));
  EXPECT_EQ(load("y.npy").floats(), (Values{100, 210, 321}));
  EXPECT_TRUE(isRefused("conv-transpose x.npy w.npy -o y.npy --stride 2,2", "expected 1 number"));
  EXPECT_TRUE(isRefused("conv1d x.npy w.npy -o y.npy --pad 1,1,1,1", "BEGIN,END"));
}

TEST_F(Program, AppliesTheWholeEpilogue) {
  write("v.npy", npy("<f4", "2,", bytesOf<float>({-1, 2})));
  ASSERT_TRUE(succeeds(
      "matmul a.npy b.npy -o c.npy --channel-scale v.npy --activation prelu --slopes v.npy "
      "--multiply v.npy --residual v.npy --input-activation clip --clip-max 1 --verify"));
  EXPECT_EQ(load("c.npy").floats(), (Values{-28, 122, -28, 122}));
  EXPECT_FALSE(contains(err, "no effect"));
}

TEST_F(Program, MultipliesByTheWeightsThatItQuantized) {
  // Each column spans 15 steps of a power of two, so the codes hold it exactly.
  write("w.npy", npy("<f4", "3, 2", bytesOf<float>({-3, 30, 12, 2, 1, 8})));
  ASSERT_TRUE(
      succeeds("quantize w.npy -o q.npy --scales s.npy --zero-points z.npy --block-size 16"));
  ASSERT_TRUE(succeeds("matmul a.npy q.npy -o c.npy --bits 4 --scales s.npy --zero-points z.npy"));
  EXPECT_EQ(load("c.npy").floats(), (Values{24, 58, 54, 178}));
  EXPECT_TRUE(isRefused("matmul a.npy q.npy -o c.npy --scales s.npy", "--bits and --scales"));
  EXPECT_TRUE(isRefused("quantize w.npy -o q.npy --scales ./q.npy", "named twice"));
}

TEST_F(Program, LeavesAnEarlierResultWhenItFails) {
  write("c.npy", "earlier");
  EXPECT_TRUE(isRefused("matmul a.npy a.npy -o c.npy", "[2, 3]"));
  EXPECT_TRUE(isRefused("matmul a.npy b.npy -o c.npy --kernel depthwise", "depthwise"));
  EXPECT_EQ(readText(path("c.npy")), "earlier");
}

TEST_F(Program, ListsWhatWouldHaveBeenRight) {
  EXPECT_TRUE(
      isRefused("matmull", "\"matmull\" is no command; expected one of matmul, matmul-integer"));
  EXPECT_TRUE(isRefused("explain", "a command is missing; expected one of matmul, matmul-integer"));
  EXPECT_TRUE(isRefused("matmul a.npy b.npy -o c.npy --transb", "--trans-b"));
  EXPECT_TRUE(isRefused("matmul a.npy b.npy -o c.npy --activation rellu", "relu, leaky-relu"));
  EXPECT_TRUE(isRefused("explain matmul 8x8x8 --kernel tilde", "tiled"));
  EXPECT_TRUE(isRefused("bench matmul 8x8x8 --vary rows", "m, n, k, batch"));
}

TEST_F(Program, ExplainsEveryFamily) {
  ASSERT_TRUE(succeeds("explain matmul 512x512x512 --dtype f16"));
  for (const char* words : {"Chosen:", "Lost:", "naive", "tiled", "subgroup_matrix", "gemv"}) {
    EXPECT_TRUE(contains(out, words));
  }
  ASSERT_TRUE(succeeds("explain --json conv2d 1x8x9x9 8x3x3 --groups 8 --kernel depthwise"));
  EXPECT_TRUE(json::parse(out).at("kernel").get<std::string>().starts_with("depthwise"));
}

TEST_F(Program, PlansForADeviceThatIsDescribedInAFile) {
  ASSERT_TRUE(succeeds("devices --json"));
  const std::string name = json::parse(out).at(0).at("name");
  write("devices.json", out);
  ASSERT_TRUE(succeeds("explain matmul 64 --caps devices.json"));
  EXPECT_TRUE(contains(out, name));

  write("windows.json", "\xef\xbb\xbf{\r\n\"description\": \"Elsewhere\"\r\n}\r\n");
  ASSERT_TRUE(succeeds("explain matmul 64 --caps windows.json"));
  EXPECT_TRUE(contains(out, "matmul 64x64x64 f32 on Elsewhere"));
}

TEST_F(Program, EmitsTheShaderOfThePlan) {
  ASSERT_TRUE(succeeds("emit matmul 3x5x7 --batch 2 --json"));
  const json plan = json::parse(out);
  EXPECT_EQ(plan.at("run").at("outShape"), (json{2, 3, 5}));
  ASSERT_TRUE(succeeds("emit matmul 3x5x7 --batch 2"));
  EXPECT_TRUE(contains(out, plan.at("shaders").at(0).at("source").get<std::string>()));
}

TEST_F(Program, BenchesEachKernelThatIsNamed) {
  for (const std::string problem :
       {"matmul 5x24x40 --dtype f16 --bits 8 --zero-points --bias --copies 2",
        "matmul 5x24x40 --batch 2 --trans-b --constant --add --vary m=8",
        "conv2d 2x4x9x8 6x3x2 --groups 2 --stride 2,1 --layout nhwc --bias --add --vary "
        "height=12"}) {
    ASSERT_TRUE(succeeds("bench " + problem + " --kernel naive --kernel tiled --seconds 0 --json"));
    const json results = json::parse(out).at("results");
    ASSERT_EQ(results.size(), 2);
    EXPECT_TRUE(results.at(1).at("kernel").get<std::string>().starts_with("tiled"));
    EXPECT_GT(results.at(1).at("verification").at("checked"), 100);
    EXPECT_EQ(results.at(1).at("verification").at("failures"), 0);
  }
}

TEST_F(Program, BenchesTheRestWhenOneKernelDoesNotApply) {
  EXPECT_TRUE(
      isRefused("bench matmul 8 --kernel depthwise --kernel naive --seconds 0", "depthwise"));
  EXPECT_TRUE(contains(out, "%  naive"));
}

TEST_F(Program, RunsTheDemo) {
  ASSERT_TRUE(succeeds("demo --size 32"));
  EXPECT_TRUE(contains(out, "Speed-up over naive"));
}

TEST_F(Program, ChecksEveryKernelsNameBeforeItBenchesAny) {
  // The first alone would take a day.
  EXPECT_TRUE(
      isRefused("bench matmul 8 --kernel naive --kernel tiled:blok=4x4 --seconds 86400", "blok"));
}

TEST_F(Program, ExplainsAConvolutionWhoseBoundsNoBufferHolds) {
  EXPECT_TRUE(succeeds(
      "explain conv2d 1x64x2000x10 8x7x7 --vary height=4096,width=4096 --default-limits --add"));
}

#ifdef __linux__
TEST_F(Program, NamesALackOfMemory) {
  ASSERT_TRUE(succeeds("devices --json"));
  // A GPU's driver cannot start in so small an address space, and has memory of its own.
  if (json::parse(out).at(0).at("kind") != "cpu") GTEST_SKIP() << "this needs a software adapter";
  // Each operand has 1 GB. The limits are met at a's buffer, at its upload and at b's.
  for (const int gigabytes : {3, 4, 5}) {
    prefix = fmt::format("ulimit -v {}000000 &&", gigabytes);
    EXPECT_TRUE(isRefused("bench matmul 1x1x250000000 --kernel naive", "out of memory"))
        << gigabytes;
  }
}
#endif

}  // namespace
}  // namespace wgemm::cli

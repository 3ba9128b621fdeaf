// An option that has no effect is accepted, and named on standard error.
#include "program.h"

namespace wgemm::cli {
namespace {

TEST_F(Program, WarnsOfAnOptionThatHasNoEffect) {
  // 6 is also the default, so only the option's presence tells.
  ASSERT_TRUE(succeeds("matmul a.npy b.npy -o c.npy --activation relu --clip-max 6 --beta 2"));
  EXPECT_TRUE(contains(err, "warning: --clip-max has no effect, as the activation is relu"));
  EXPECT_TRUE(contains(err, "warning: --beta has no effect, as there is no addend"));
  EXPECT_EQ(load("c.npy").floats(), (Values{58, 64, 139, 154}));

  write("x.npy", npy("<f4", "1, 1, 1, 1", bytesOf<float>({2})));
  write("model.txt", "\nmatmul 2x2x3 --slope 0.5\n");
  for (const char* command :
       {"conv2d x.npy x.npy -o y.npy --slope 0.5", "explain matmul 2x2x3 --slope 0.5",
        "emit conv2d 1x1x1x1 1x1x1 --slope 0.5", "bench matmul 2x2x3 --slope 0.5 --seconds 0",
        "tune matmul 2x2x3 --slope 0.5 --seconds 0", "tune file model.txt --seconds 0"}) {
    ASSERT_TRUE(succeeds(command));
    EXPECT_TRUE(contains(err, "--slope has no effect")) << command;
  }
  EXPECT_TRUE(contains(err, "warning: model.txt, line 2: --slope"));

  ASSERT_TRUE(succeeds("explain matmul 2x2x3 --shared-b"));
  EXPECT_TRUE(contains(err, "warning: --shared-b has no effect"));
}

TEST_F(Program, DoesNotWarnOfOptionsThatAreRead) {
  ASSERT_TRUE(succeeds("explain matmul 2x2x3 --activation clip --clip-max 6 --add --beta 2"));
  EXPECT_EQ(err, "");
  ASSERT_TRUE(succeeds("matmul a.npy b.npy -o C.NPY --beta 0"));
  EXPECT_FALSE(contains(err, "warning"));
}

TEST_F(Program, WarnsOfMisspeltFeaturesInATuningTable) {
  write("mine.json", R"({"version": 1, "entries": [{"features": "f16, subgroup, 48 KiB"}]})");
  write("caps.json", "{}");
  for (const std::string command :
       {"matmul a.npy b.npy -o c.npy", "explain matmul 2x2x3 --caps caps.json",
        "tune matmul 2x2x3 --seconds 0"}) {
    ASSERT_TRUE(succeeds(command + " --tuning mine.json"));
    EXPECT_TRUE(contains(err, "warning: mine.json: table.entries[0].features is \"f16, subgroup,"));
    EXPECT_EQ(err.find("warning"), err.rfind("warning")) << command;
  }
}

TEST_F(Program, WarnsThatEveryOutputIsNpy) {
  ASSERT_TRUE(succeeds("matmul a.npy b.npy -o c.safetensors"));
  EXPECT_TRUE(contains(err, "warning: c.safetensors: the extension .safetensors has no effect"));
  ASSERT_TRUE(succeeds("quantize b.npy -o codes.npy --scales scales.npz"));
  EXPECT_TRUE(contains(err, "warning: scales.npz"));
}

}  // namespace
}  // namespace wgemm::cli

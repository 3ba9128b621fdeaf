// The commands tune, calibrate and sweep, and the table that the others read.
#include <nlohmann/json.hpp>

#include "files/tuning_file.h"
#include "program.h"

namespace wgemm::cli {
namespace {

using nlohmann::json;

TEST_F(Program, TunesIntoTheCacheWhichOtherCommandsRead) {
  ASSERT_TRUE(succeeds("tune matmul 2x2x3 --seconds 0 --json"));
  const json entry = json::parse(out).at("results").at(0).at("entry");
  EXPECT_EQ(entry.at("kernel"), entry.at("defaultKernel"));
  TuningTable table = readTuning(path("wgemm/tuning.json"));
  ASSERT_EQ(table.entries.size(), 1U);

  table.entries[0].kernel = "naive:tile=2x4,split=0";
  write("wgemm/tuning.json", toJson(table));
  ASSERT_TRUE(succeeds("matmul a.npy b.npy -o c.npy"));
  EXPECT_TRUE(contains(err, "naive:tile=2x4"));
  EXPECT_EQ(load("c.npy").floats(), (Values{58, 64, 139, 154}));
  ASSERT_TRUE(succeeds("explain matmul 2x2x3 --untuned"));
  EXPECT_FALSE(contains(out, "naive:tile=2x4"));
}

TEST_F(Program, TunesEachProblemOfAFileAndKeepsEarlierEntries) {
  write("model.txt",
        "\xef\xbb\xbf# A model\r\nmatmul 4x8x32 --dtype f16 --bits 4\r\n\r\n"
        "conv2d 1x4x6x6 8x3x3 --pad 1  # its first layer\r\nmatmul  4x8x32 --dtype f16 --bits 4");
  ASSERT_TRUE(succeeds("tune matmul 8 --seconds 0 --tuning t.json"));
  ASSERT_TRUE(succeeds("tune file model.txt --seconds 0 --tuning t.json --json"));
  EXPECT_EQ(json::parse(out).at("results").size(), 2U);
  EXPECT_EQ(readTuning(path("t.json")).entries.size(), 3U);

  write("model.txt", "matmul 16\nmatmul 16 --dtpye f16\n");
  EXPECT_TRUE(isRefused("tune file model.txt --tuning t.json", "model.txt, line 2"));
  EXPECT_EQ(readTuning(path("t.json")).entries.size(), 3U);
}

TEST_F(Program, CalibratesIntoTheTableAndKeepsItsEntries) {
  ASSERT_TRUE(succeeds("tune matmul 8 --seconds 0"));
  const int status = run("calibrate --default-limits --json");
  const TuningTable table = readTuning(path("wgemm/tuning.json"));
  ASSERT_EQ(table.entries.size(), 1U);
  // Other tests may keep the CPU too busy for any figure.
  if (status != 0) {
    EXPECT_TRUE(contains(err, "no steady timings, so nothing is saved"));
    EXPECT_TRUE(table.calibrations.empty());
    return;
  }
  const json printed = json::parse(out).at("calibration");
  EXPECT_EQ(printed.at("adapter"), table.entries[0].adapter);
  EXPECT_EQ(json::parse(toJson(table)).at("calibrations"), json::array({printed}));
}

TEST_F(Program, NamesADamagedTableAndNeverOverwritesIt) {
  std::filesystem::create_directory(path("wgemm"));
  write("wgemm/tuning.json", "{");
  EXPECT_TRUE(isRefused("tune matmul 8 --seconds 0", "tuning.json is not valid JSON"));
  EXPECT_TRUE(isRefused("calibrate", "tuning.json is not valid JSON"));
  EXPECT_TRUE(isRefused("explain matmul 8 --tuning wgemm/tuning.json", "wgemm/tuning.json"));
  ASSERT_TRUE(succeeds("explain matmul 8"));
  EXPECT_TRUE(contains(err, "tuning.json is not valid JSON"));
  EXPECT_EQ(readText(path("wgemm/tuning.json")), "{");
}

TEST_F(Program, SweepsAsATableJsonOrCsv) {
  const std::string sweep =
      "sweep --size 16 --seconds 0 --default-limits --rung NAIVE --rung subgroup_matrix";
  ASSERT_TRUE(succeeds(sweep));
  EXPECT_TRUE(contains(out, "not timed: the kernel subgroup_matrix does not apply"));
  ASSERT_TRUE(succeeds(sweep + " --json"));
  EXPECT_EQ(json::parse(out).at("rungs").at(0).at("speedUp"), 1);
  ASSERT_TRUE(succeeds(sweep + " --csv"));
  EXPECT_EQ(std::ranges::count(out, '\n'), 3);
  EXPECT_TRUE(contains(out, "\nnaive,16,"));
  EXPECT_TRUE(isRefused("sweep --rung 9x9", "4x4, 8x8"));
}

TEST_F(Program, ChecksAWholeListBeforeItTunesAny) {
  for (const auto& [line, options, cause] :
       {std::tuple("matmul 0x4x4", "", "the problem is empty"),
        std::tuple("matmul 8", "--family depthwise", "the family depthwise does not apply"),
        std::tuple("matmul 2000000000", "", "a (f32")}) {
    write("model.txt", fmt::format("conv2d 1x4x6x6 4x3x3 --groups 4\n\n{}\n", line));
    EXPECT_TRUE(isRefused(fmt::format("tune file model.txt --tuning t.json {}", options),
                          fmt::format("model.txt, line 3: {}", cause)));
    EXPECT_FALSE(std::filesystem::exists(path("t.json")));
  }
}

TEST_F(Program, CountsTheLinesOfAListHoweverTheyEnd) {
  write("model.txt", "# A model\rmatmul 8 # One\r\nmatmul 0x4x4\r");
  EXPECT_TRUE(isRefused("tune file model.txt --tuning t.json", "line 3: the problem is empty"));
}

#ifdef __linux__
TEST_F(Program, FailsWhenAKernelIsWrong) {
  prefix = "LD_PRELOAD='" WGEMM_SKIP_DISPATCHES "'";
  const std::string sweep = "sweep --size 16 --seconds 0 --rung naive";
  EXPECT_TRUE(isRefused(sweep, "the rung naive is wrong"));
  EXPECT_TRUE(isRefused(sweep + " --csv", "the rung naive is wrong"));
  EXPECT_TRUE(isRefused(sweep + " --json", "the rung naive is wrong"));
  EXPECT_EQ(json::parse(out).at("rungs").at(0).at("wrong"), true);
  EXPECT_TRUE(isRefused("bench matmul 16 --kernel naive", "is wrong"));
  EXPECT_TRUE(isRefused("tune matmul 2x2x3 --seconds 0", "no kernel that was tried gave a right"));
  EXPECT_TRUE(isRefused("matmul a.npy b.npy -o c.npy --verify", "past the error bound"));
}
#endif

}  // namespace
}  // namespace wgemm::cli

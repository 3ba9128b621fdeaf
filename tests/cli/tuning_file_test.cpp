#include "files/tuning_file.h"

#include <thread>

#include "folder.h"

namespace wgemm::cli {
namespace {

using TuningFile = InFolder;

TuningTable entryFor(std::int64_t rows) {
  return {{{.sizes = {1, rows, 1, 1}, .kernel = "naive"}}};
}

TEST_F(TuningFile, WritersAtOnceLoseNothing) {
  {
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (std::int64_t writer = 0; writer < 4; ++writer) {
      writers.emplace_back([&, writer] {
        for (int i = 0; i < 10; ++i) mergeIntoFile(path("new/t.json"), entryFor(10 * writer + i));
      });
    }
  }
  EXPECT_EQ(readTuning(path("new/t.json")).entries.size(), 40U);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("new")), {}), 1);
}

TEST_F(TuningFile, ADamagedOneIsNamedAndKept) {
  const std::string damaged = R"({"version": 1, "entries": [{"kern)";
  write("t.json", damaged);
  EXPECT_TRUE(failsWith([&] { mergeIntoFile(path("t.json"), entryFor(1)); }, path("t.json")));
  EXPECT_EQ(readText(path("t.json")), damaged);
  EXPECT_FALSE(std::filesystem::exists(path("t.json.lock")));
}

TEST_F(TuningFile, TheLockOfAKilledWriterIsBroken) {
  std::filesystem::create_directory(path("t.json.lock"));
  std::filesystem::last_write_time(
      path("t.json.lock"), std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1));
  mergeIntoFile(path("t.json"), entryFor(1));
  EXPECT_EQ(readTuning(path("t.json")).entries, entryFor(1).entries);
}

}  // namespace
}  // namespace wgemm::cli

// The command lines in the README and in docs/, run as they are written.
#include <fmt/ranges.h>

#include <functional>
#include <numeric>
#include <sstream>

#include "gguf_file.h"
#include "program.h"

namespace wgemm::cli {
namespace {

namespace fs = std::filesystem;

/// The arguments of each call of wgemm in a page's ```sh blocks.
std::vector<std::string> commandsIn(const fs::path& page) {
  std::istringstream lines(readText(page.string()));
  std::vector<std::string> commands;
  bool inBlock = false;
  for (std::string line, more; std::getline(lines, line);) {
    if (line.starts_with("```")) inBlock = line == "```sh";
    while (line.ends_with('\\') && std::getline(lines, more))
      line.replace(line.size() - 1, 1, more);
    line = line.substr(0, line.find(" #"));
    if (line.starts_with("./run demo")) line.insert(line.find("demo"), "wgemm ");
    for (const std::string_view program : {"wgemm ", "./run wgemm "}) {
      if (inBlock && line.starts_with(program)) commands.push_back(line.substr(program.size()));
    }
  }
  return commands;
}

/// Has the files that the examples take for granted.
class Manual : public Program {
 protected:
  Manual() {
    writeOnes("x.npy", {2, 32});
    writeOnes("image.npy", {1, 3, 8, 8});
    writeOnes("filter.npy", {4, 3, 3, 3});
    writeOnes("q.npy", {2, 4, 3, 8});
    writeOnes("k.npy", {2, 2, 5, 8});
    writeOnes("v.npy", {2, 2, 5, 8});
    write("mask.npy", npy("|b1", "2, 1, 1, 5", {1, 1, 1, 1, 1, 0, 0, 1, 1, 1}));
    write("lengths.npy", npy("<i8", "2,", bytesOf<std::int64_t>({5, 3})));
    write("a8.npy", npy("|u1", "1, 2", {1, 2}));
    write("b8.npy", npy("|i1", "2, 1", {3, 4}));
    write("zero.npy", npy("<i8", "", bytesOf<std::int64_t>({128})));
    writeOnes("scale.npy", {});
    const std::string blocks = gguf::halves(1) + gguf::halves(2);
    write("model.gguf", gguf::file({{"blk.0.ffn_up.weight", {32, 2}, gguf::kQ8_0, blocks}}));
    write("model.safetensors", safetensors(R"({
        "fc.weight": {"dtype": "F32", "shape": [8, 32], "data_offsets": [0, 1024]},
        "fc.bias": {"dtype": "F32", "shape": [8], "data_offsets": [1024, 1056]}})",
                                           bytesOf(Values(264, 1))));
  }

  void writeOnes(const std::string& name, const std::vector<std::size_t>& shape) const {
    const Values ones(std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()),
                      1);
    write(name, npy("<f4", fmt::to_string(fmt::join(shape, ", ")), bytesOf(ones)));
  }
};

TEST_F(Manual, EveryCommandSucceeds) {
  int count = 0;
  for (const char* shelf : {".", "docs"}) {
    for (const fs::path& page : fs::directory_iterator(shelf)) {
      if (page.extension() != ".md") continue;
      for (const std::string& command : commandsIn(page)) {
        // The device is the CPU, which other tests may keep too busy to be calibrated.
        EXPECT_TRUE(succeeds(command) || contains(err, "gave no steady timings"))
            << page << ": wgemm " << command << "\n"
            << err;
        ++count;
      }
    }
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace wgemm::cli

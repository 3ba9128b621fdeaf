// The folders of src/ form layers, as docs/architecture.md lists them.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>

namespace wgemm {
namespace {

using Folders = std::set<std::string>;

/// For each folder, the others that it includes, directly or not.
std::map<std::string, Folders> includedFolders() {
  std::map<std::string, Folders> included;
  for (const auto& file : std::filesystem::recursive_directory_iterator("src")) {
    if (!file.is_regular_file()) continue;
    const std::string folder = file.path().parent_path().lexically_relative("src").generic_string();
    std::ifstream text(file.path());
    for (std::string line; std::getline(text, line);) {
      constexpr std::string_view kDirective = "#include \"";
      if (!line.starts_with(kDirective) || line.find('/') == std::string::npos) continue;
      const std::string other = line.substr(kDirective.size(), line.rfind('/') - kDirective.size());
      if (other != folder) included[folder].insert(other);
    }
  }
  for (const auto& [middle, below] : included) {
    for (auto& [folder, others] : included) {
      if (others.contains(middle) && folder != middle) others.insert(below.begin(), below.end());
    }
  }
  return included;
}

TEST(Layers, NoFoldersIncludeEachOther) {
  const auto included = includedFolders();
  ASSERT_TRUE(included.at("plan").contains("format"));
  for (const auto& [folder, others] : included) EXPECT_FALSE(others.contains(folder)) << folder;
}

TEST(Layers, ThePlannerKnowsNoOperation) {
  EXPECT_EQ(includedFolders().at("plan"), (Folders{"cost", "device", "format", "kernels", "problem",
                                                   "support", "table", "wgemm", "wgsl"}));
}

}  // namespace
}  // namespace wgemm

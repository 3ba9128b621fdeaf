#include "files/output.h"

#include "folder.h"

namespace wgemm::cli {
namespace {

namespace fs = std::filesystem;

class Output : public InFolder {
 protected:
  Output() { write("out.npy", "earlier"); }

  [[nodiscard]] auto fileCount() const { return std::distance(fs::directory_iterator(folder), {}); }

  HostArray array{DType::u8, {1}, {std::byte{9}}};
};

TEST_F(Output, LeavesTheEarlierFileAndNoOtherUnlessCommitted) {
  {
    const StagedFile staged(path("out.npy"), array);
    EXPECT_EQ(readText(path("out.npy")), "earlier");
  }
  EXPECT_EQ(readText(path("out.npy")), "earlier");
  EXPECT_EQ(fileCount(), 1);
}

TEST_F(Output, ReplacesTheFileBehindALinkAndKeepsItsPermissions) {
  constexpr auto kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path("out.npy"), kPrivate);
  fs::create_symlink("out.npy", path("link.npy"));
  StagedFile(path("link.npy"), array).commit();
  EXPECT_EQ(load("out.npy", Role::codes).floats(), Values{9});
  EXPECT_EQ(fs::status(path("out.npy")).permissions(), kPrivate);
  EXPECT_TRUE(fs::is_symlink(path("link.npy")));
  EXPECT_EQ(fileCount(), 2);
}

TEST_F(Output, NamesADestinationThatCannotBe) {
  EXPECT_TRUE(failsWith([&] { checkDestination(path("no/out.npy")); }, "there is no directory"));
  EXPECT_TRUE(failsWith([&] { checkDestination(path(".")); }, "it is a directory"));
}

}  // namespace
}  // namespace wgemm::cli

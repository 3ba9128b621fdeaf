#include "files/plain_file.h"
#include "folder.h"

namespace wgemm::cli {
namespace {

class Text : public InFolder {
 protected:
  std::string read(const std::string& contents) {
    write("t.json", contents);
    return readText(path("t.json"));
  }
};

TEST_F(Text, ConvertsUtf16InEitherByteOrder) {
  const std::u16string text = u"\ufeffa é × € 𝄞\r\n";
  for (const bool bigEndian : {false, true}) {
    EXPECT_EQ(read(bytesOf(std::vector(text.begin(), text.end()), bigEndian)), "a é × € 𝄞\r\n");
  }
}

TEST_F(Text, KeepsWhatLooksLikeAPath) {
  const std::u16string text = u"\ufeff//a//b/../c\\d/./";
  EXPECT_EQ(read(bytesOf(std::vector(text.begin(), text.end()))), "//a//b/../c\\d/./");
}

TEST_F(Text, LeavesOtherEncodingsAlone) { EXPECT_EQ(read("# caf\xe9\n"), "# caf\xe9\n"); }

TEST_F(Text, RefusesHalfACharacter) {
  EXPECT_TRUE(failsWith([&] { read("\xff\xfe{"); }, "t.json: it is cut short"));
  EXPECT_TRUE(failsWith([&] { read("\xff\xfe\x34\xd8"); }, "t.json: it is cut short"));
  for (const char16_t half : {u'\xd834', u'\xdd1e'}) {
    const std::string text = bytesOf(std::vector{u'\ufeff', half, u'\n'});
    EXPECT_TRUE(failsWith([&] { read(text); }, "half of a surrogate pair"));
  }
}

TEST_F(Text, RefusesPastTheLimit) {
  EXPECT_TRUE(failsWith([&] { read(std::string(kMaxTextBytes + 1, ' ')); }, "the limit is 16 MiB"));
}

}  // namespace
}  // namespace wgemm::cli

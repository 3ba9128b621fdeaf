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

TEST_F(Text, RefusesHalfACharacter) {
  EXPECT_TRUE(failsWith([&] { read("\xff\xfe{"); }, "t.json: it is cut short"));
  EXPECT_TRUE(failsWith([&] { read("\xff\xfe\x34\xd8"); }, "t.json: it is cut short"));
}

TEST_F(Text, RefusesPastTheLimit) {
  EXPECT_TRUE(failsWith([&] { read(std::string(kMaxTextBytes + 1, ' ')); }, "the limit is 16 MiB"));
}

}  // namespace
}  // namespace wgemm::cli

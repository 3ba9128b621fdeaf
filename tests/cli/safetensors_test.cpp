#include "folder.h"

namespace wgemm::cli {
namespace {

class Safetensors : public InFolder {
 protected:
  Safetensors() {
    write("model.safetensors",
          safetensors(R"({"__metadata__": {"note": "[[[[[[[[[[[[[[[[[[\""},
                          "a.weight": {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]},
                          "b:0": {"dtype": "F16", "shape": [1], "data_offsets": [8, 10]},
                          "c": {"dtype": "BF16", "shape": [], "data_offsets": [10, 12]}})",
                      bytesOf<float>({1, 2}) + bytesOf<std::uint16_t>({0x3e00, 0xc040})));
  }

  testing::AssertionResult isRefused(const std::string& contents, const std::string& words) {
    write("bad.safetensors", contents);
    return failsWith([&] { return load("bad.safetensors:w"); }, "bad.safetensors: " + words);
  }

  static std::string withEntry(const std::string& fields) {
    return safetensors(R"({"w": {)" + fields + "}}", "1234");
  }
};

TEST_F(Safetensors, ReadsEachFloatType) {
  EXPECT_EQ(load("model.safetensors:a.weight").shape, (Shape{1, 2}));
  EXPECT_EQ(load("model.safetensors:a.weight").floats(), (Values{1, 2}));
  EXPECT_EQ(load("model.safetensors:b:0").dtype, DType::f16);
  EXPECT_EQ(load("model.safetensors:b:0").floats(), Values{1.5});
  EXPECT_EQ(load("model.safetensors:c").dtype, DType::bf16);
  EXPECT_EQ(load("model.safetensors:c").floats(), Values{-3});
}

TEST_F(Safetensors, ReadsAHeaderThatIsPaddedAtEitherEnd) {
  const std::string entry = R"({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}})";
  write("PADDED.SAFETENSORS", safetensors(" \r\n\t" + entry + "  \n", bytesOf<float>({7})));
  EXPECT_EQ(load("PADDED.SAFETENSORS:w").floats(), Values{7});
  EXPECT_TRUE(failsWith([&] { return load("PADDED.SAFETENSORS"); }, "name a tensor"));
}

TEST_F(Safetensors, ListsTheNamesWithTheLikeliestFirst) {
  EXPECT_TRUE(failsWith([&] { return load("model.safetensors:b:1"); },
                        R"(no tensor "b:1"; it holds "b:0", "c", "a.weight")"));
  EXPECT_TRUE(failsWith([&] { return load("model.safetensors"); }, "name a tensor"));
  EXPECT_TRUE(failsWith([&] { return load("other.safetensors:c"); }, "other.safetensors: No such"));
}

TEST_F(Safetensors, NamesWhatIsWrong) {
  EXPECT_TRUE(isRefused("1,2\n3,4\n", "it is not a safetensors file"));
  EXPECT_TRUE(isRefused("version https://git-lfs.github.com/spec/v1", "it is a Git LFS pointer"));
  EXPECT_TRUE(isRefused("PK\3\4", "it is a zip archive"));
  EXPECT_TRUE(isRefused(npy("<f4", "0,", ""), "it is a .npy file"));
  EXPECT_TRUE(isRefused(withEntry("").substr(0, 12), "it is cut short"));
  EXPECT_TRUE(isRefused(safetensors("{w", ""), "its header is not valid JSON"));
  EXPECT_TRUE(isRefused(safetensors(R"({"w": 1})", ""), "its dtype is \"\""));
  EXPECT_TRUE(isRefused(withEntry(R"("dtype": "F8_E4M3")"), "its dtype is \"F8_E4M3\""));
  EXPECT_TRUE(isRefused(withEntry(R"("dtype": "F32", "shape": [-1])"), "its header is damaged"));
  EXPECT_TRUE(isRefused(withEntry(R"("dtype": "F32", "shape": [2], "data_offsets": [0, 4])"),
                        "its header is damaged: expected data_offsets 8 bytes apart"));
  EXPECT_TRUE(isRefused(withEntry(R"("dtype": "F32", "shape": [1], "data_offsets": [4, 8])"),
                        "it is cut short"));
}

TEST_F(Safetensors, FindsAShardByTheIndex) {
  write("model.safetensors.index.json", R"({"metadata": {"total_size": 12}, "weight_map": {
      "a.weight": "model.safetensors", "lost": "absent.safetensors", "d": "model.safetensors"}})");
  const auto loadOf = [&](const std::string& name) {
    return [this, name] { return load("model.safetensors.index.json" + name); };
  };
  EXPECT_EQ(loadOf(":a.weight")().floats(), (Values{1, 2}));
  EXPECT_TRUE(failsWith(loadOf(":lost"), "absent.safetensors\", which is missing"));
  EXPECT_TRUE(failsWith(loadOf(":d"), "its shard " + path("model.safetensors: it has no tensor")));
  EXPECT_TRUE(failsWith(loadOf(":a.wieght"), R"(no tensor "a.wieght"; it holds "a.weight")"));
  EXPECT_TRUE(failsWith(loadOf(""), "name a tensor"));
}

TEST_F(Safetensors, NamesWhatIsWrongWithAnIndex) {
  const auto failsAsIndex = [&](const std::string& contents, const std::string& words) {
    write("index.json", contents);
    return failsWith([&] { return load("index.json:c"); }, "index.json: " + words);
  };
  EXPECT_TRUE(failsAsIndex("", "it is empty"));
  EXPECT_TRUE(failsAsIndex(R"({"weight_map": {)", "it is not valid JSON"));
  EXPECT_TRUE(failsAsIndex("<!doctype html>", "it is an HTML page"));
  for (const char* other : {"[]", "{}", R"({"weight_map": ["c"]})"})
    EXPECT_TRUE(failsAsIndex(other, "it has no object \"weight_map\""));
  for (const std::string& shard :
       {std::string("1"), std::string(R"("")"), std::string(R"("../model.safetensors")"),
        '"' + path("model.safetensors") + '"'}) {
    EXPECT_TRUE(
        failsAsIndex(R"({"weight_map": {"c": )" + shard + "}}", "its weight_map has " + shard));
  }
}

TEST_F(Safetensors, RefusesPastTheLimits) {
  EXPECT_TRUE(isRefused(std::string(8, '\xff') + "{}", "its header claims"));
  EXPECT_TRUE(isRefused(safetensors(R"({"w": )" + std::string(16, '['), ""),
                        "its header nests over 16 levels"));
}

}  // namespace
}  // namespace wgemm::cli

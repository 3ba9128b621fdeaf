#include "files/gguf.h"

#include <fmt/format.h>

#include <sstream>

#include "gguf_file.h"

namespace wgemm::cli::gguf {
namespace {

class Gguf : public InFolder {
 protected:
  testing::AssertionResult isRefused(const std::string& contents, const std::string& words) {
    write("bad.gguf", contents);
    return failsWith([&] { return load("bad.gguf:w", Role::weights); }, words);
  }

  static Stored scalar(const std::string& name, float value) {
    return {name, {1}, kF32, bytesOf<float>({value})};
  }

  static std::string withEntry(const std::string& tensor) {
    return padded(start(1, 0) + tensor) + std::string(64, '\0');
  }
};

TEST_F(Gguf, ReadsEachFloatTypeWithItsAxesReversed) {
  for (const std::uint32_t version : {2, 3}) {
    write("m.gguf", file({{"f32", {3, 1}, kF32, bytesOf<float>({1, 2, 3})},
                          {"f16", {1}, kF16, u16(0x3e00)},
                          {"bf:16", {1, 1, 2}, kBf16, u16(0xc040) + u16(0x7f00)}},
                         {}, 32, version));
    EXPECT_EQ(load("m.gguf:f32").shape, (Shape{1, 3}));
    EXPECT_EQ(load("m.gguf:f32").floats(), (Values{1, 2, 3}));
    EXPECT_EQ(load("m.gguf:f16").dtype, DType::f16);
    EXPECT_EQ(load("m.gguf:f16").floats(), Values{1.5});
    EXPECT_EQ(load("m.gguf:bf:16").dtype, DType::bf16);
    EXPECT_EQ(load("m.gguf:bf:16").shape, (Shape{2, 1, 1}));
    EXPECT_EQ(load("m.gguf:bf:16").floats(), (Values{-3, 0x1p127}));
  }
}

TEST_F(Gguf, ReadsEachBlockFormatAsRowsOfBytes) {
  using enum BlockFormat;
  // ggml's number, and the bytes of 256 weights.
  const std::vector<std::tuple<BlockFormat, std::uint32_t, std::int64_t>> formats{
      {q4_0, 2, 144},  {q4_1, 3, 160},  {q5_0, 6, 176},    {q5_1, 7, 192},
      {q8_0, 8, 272},  {q2_k, 10, 84},  {q3_k, 11, 110},   {q4_k, 12, 144},
      {q5_k, 13, 176}, {q6_k, 14, 210}, {iq4_nl, 20, 144}, {mxfp4, 39, 136}};
  ASSERT_EQ(formats.size(), kBlockFormatNames.size());
  for (const auto& [format, number, rowBytes] : formats) {
    const std::string data(static_cast<std::size_t>(6 * rowBytes), 'w');
    write("m.gguf", file({scalar("first", 1), {"w", {256, 3, 2}, number, data}}));
    const ArrayFile weights(path("m.gguf:w"), Role::weights);
    EXPECT_EQ(weights.stored().blockFormat, format);
    EXPECT_EQ(weights.describe().shape, (Shape{2, 3, rowBytes}));
    EXPECT_EQ(asText(weights.load().data), data);
  }
  EXPECT_TRUE(failsWith([&] { return load("m.gguf:w"); }, "it holds MXFP4 blocks, which only"));
}

TEST_F(Gguf, PassesOverMetadataOfEveryType) {
  std::vector<std::string> keys{
      key("string", kString, text("llama")),
      key("words", kArray, u32(kString) + u64(3) + text("a") + text("") + text("bc")),
      key("nested", kArray, u32(kArray) + u64(1) + u32(kUint16) + u64(2) + u16(1) + u16(2))};
  const std::vector<std::pair<std::uint32_t, std::size_t>> scalars{
      {0, 1}, {1, 1}, {2, 2}, {3, 2}, {4, 4}, {5, 4}, {6, 4}, {7, 1}, {10, 8}, {11, 8}, {12, 8}};
  for (const auto& [type, bytes] : scalars)
    keys.push_back(key(std::to_string(type), type, std::string(bytes, '\1')));
  write("m.gguf", file({scalar("w", 7)}, keys));
  EXPECT_EQ(load("m.gguf:w").floats(), Values{7});
}

TEST_F(Gguf, HonoursTheAlignment) {
  for (const std::uint32_t alignment : {1, 8, 24, 4096}) {
    write("m.gguf", file({scalar("v", 1), scalar("w", 2)},
                         {key("general.alignment", kUint32, u32(alignment))}, alignment));
    EXPECT_EQ(load("m.gguf:w").floats(), Values{2}) << alignment;
  }
  for (const std::uint32_t alignment : {0U, 12U, 1U << 31}) {
    EXPECT_TRUE(isRefused(file({}, {key("general.alignment", kUint32, u32(alignment))}),
                          fmt::format("general.alignment is {}; expected", alignment)));
  }
  EXPECT_TRUE(isRefused(file({}, {key("general.alignment", kString, text("32"))}),
                        "expected general.alignment to be an integer"));
  EXPECT_TRUE(
      isRefused(withEntry(entry("w", {1}, kF32, 4)), "offset 4; expected a multiple of 32"));
}

TEST_F(Gguf, IsKnownByItsFirstBytesUnderAnyName) {
  write("sha256-0123", file({scalar("w", 7)}));
  EXPECT_EQ(load("sha256-0123:w").floats(), Values{7});
  EXPECT_TRUE(failsWith([&] { return load("sha256-0123"); }, "name a tensor, as FILE:NAME"));
}

TEST_F(Gguf, ReadsNoFurtherThanTheHeader) {
  const std::string header = start(1, 0) + entry("w", {1 << 20, 1 << 18}, kF32, 0);
  std::istringstream stream(header);
  const GgufHeader parsed = parseGgufHeader(stream, std::int64_t{1} << 41);
  EXPECT_EQ(parsed.tensors.at(0).dataOffset, padded(header).size());
}

TEST_F(Gguf, ListsTheNearestNamesFirst) {
  std::vector<Stored> tensors;
  for (int layer = 0; layer < 20; ++layer) {
    for (const char* part : {"attn_q", "ffn_up"})
      tensors.push_back(scalar(fmt::format("blk.{}.{}.weight", layer, part), 0));
  }
  write("m.gguf", file(tensors));
  for (const std::string name : {"blk.17.ffn_up", "blk17.ffn_up.weight", "BLK.17.FFN_UP.WEIGHT"}) {
    EXPECT_TRUE(failsWith([&] { return load("m.gguf:" + name); },
                          "no tensor \"" + name + R"("; it holds "blk.17.ffn_up.weight", )"));
  }
  EXPECT_TRUE(failsWith([&] { return load("m.gguf:x"); }, "and 28 more"));
  EXPECT_TRUE(failsWith([&] { return load("m.gguf"); }, R"(FILE:NAME; it holds "blk.0.attn_q)"));
  EXPECT_TRUE(failsWith([&] { return load("other.gguf:w"); }, "other.gguf: No such"));
  EXPECT_TRUE(isRefused(file({}), "it holds none"));
}

TEST_F(Gguf, NamesAnUnsupportedTypeAndReadsTheTensorsBesideIt) {
  const std::vector<std::pair<std::uint32_t, std::string>> types{
      {9, "unsupported type Q8_1;"},    {15, "unsupported type Q8_K;"},
      {23, "unsupported type IQ4_XS;"}, {29, "unsupported type IQ1_M;"},
      {35, "unsupported type TQ2_0;"},  {41, "unsupported type Q1_0;"},
      {1000, "unknown type 1000;"}};
  for (const auto& [number, words] : types) {
    EXPECT_TRUE(isRefused(file({{"w", {256}, number, "1234"}, scalar("v", 7)}), words));
    EXPECT_EQ(load("bad.gguf:v").floats(), Values{7});
  }
}

TEST_F(Gguf, FindsATensorInAnotherPart) {
  const std::vector keys{key("split.count", kUint16, u16(3))};
  write("m-00001-of-00003.gguf", file({}, keys));
  write("m-00003-of-00003.gguf", file({scalar("w", 7)}, keys));
  EXPECT_EQ(load("m-00001-of-00003.gguf:w").floats(), Values{7});
  const auto loadV = [&] { return load("m-00003-of-00003.gguf:v"); };
  EXPECT_TRUE(failsWith(loadV, "split into 3 parts, and " + path("m-00002-of-00003.gguf is miss")));
  write("m-00002-of-00003.gguf", "GGUF");
  EXPECT_TRUE(failsWith(loadV, "m-00002-of-00003.gguf: it is cut short"));
  write("m-00002-of-00003.gguf", file({scalar("u", 1)}, keys));
  EXPECT_TRUE(failsWith(loadV, R"(00003.gguf: it has no tensor "v"; it holds "w", "u")"));
  EXPECT_TRUE(isRefused(file({}, keys), "found only by names like model-00001-of-00003.gguf"));
  EXPECT_TRUE(isRefused(file({}, {key("split.count", kUint32, u32(~0U))}), "the limit is 99999"));
}

TEST_F(Gguf, RefusesAFileCutAnywhere) {
  const std::string whole = file({scalar("w", 1), {"v", {32}, kQ8_0, halves(1)}},
                                 {key("words", kArray, u32(kString) + u64(1) + text("abc"))});
  EXPECT_TRUE(isRefused("", "bad.gguf: it is empty"));
  for (std::size_t size = 1; size < whole.size(); ++size)
    EXPECT_TRUE(isRefused(whole.substr(0, size), "bad.gguf: it is cut short")) << size;
}

TEST_F(Gguf, NamesWhatIsThereInItsPlace) {
  EXPECT_TRUE(isRefused("version https://git-lfs.github.com/spec/v1", "it is a Git LFS pointer"));
  EXPECT_TRUE(isRefused("\n<!DOCTYPE html>\n<html>", "it is an HTML page"));
  EXPECT_TRUE(isRefused("<HTML><body>404", "it is an HTML page"));
  EXPECT_TRUE(isRefused("tjgg" + u32(3), "it is a GGML file"));
  EXPECT_TRUE(isRefused("Entry not found", "it is not a GGUF file"));
  EXPECT_TRUE(isRefused(start(0, 0, 1), "its GGUF version is 1; expected 2 or 3"));
  EXPECT_TRUE(isRefused(start(0, 0, 4), "its GGUF version is 4"));
  EXPECT_TRUE(isRefused(start(0, 0, 3 << 24), "it is big-endian"));
}

TEST_F(Gguf, RefusesAHostileHeader) {
  constexpr std::uint64_t kHuge = 1ULL << 62;
  const std::string room(64, '\0');
  EXPECT_TRUE(isRefused(start(kHuge, 0), "claims 4611686018427387904 tensors"));
  EXPECT_TRUE(isRefused(start(0, kHuge), "claims 4611686018427387904 keys"));
  EXPECT_TRUE(isRefused(start(0, 1) + u64(~0ULL) + room, "bytes of a key"));
  EXPECT_TRUE(isRefused(file({}, {key("k", kString, u64(kHuge))}), "bytes of a string"));
  EXPECT_TRUE(isRefused(file({}, {key("k", kArray, u32(kUint32) + u64(kHuge))}), "items of an"));
  EXPECT_TRUE(isRefused(file({}, {key("k", 13, "")}), "a value has the type 13"));
  std::string nested;
  for (int depth = 0; depth < 100000; ++depth) nested += u32(kArray) + u64(1);
  EXPECT_TRUE(isRefused(file({}, {key("k", kArray, nested)}), "nests arrays over 16 levels"));
  EXPECT_TRUE(isRefused(file({}, {key("k", 0, "1"), key("k", 0, "2")}), "key \"k\" is repeated"));

  EXPECT_TRUE(isRefused(file({scalar("w", 1), scalar("w", 2)}), "tensor \"w\" is repeated"));
  EXPECT_TRUE(isRefused(file({scalar(std::string(1025, 'w'), 1)}), "name; the limit is 1024"));
  EXPECT_TRUE(isRefused(withEntry(text("w") + u32(~0U) + room), "has 4294967295 axes"));
  EXPECT_TRUE(isRefused(withEntry(entry("w", {~0ULL}, kF32, 0)), "size 18446744073709551615"));
  EXPECT_TRUE(isRefused(withEntry(entry("w", {1ULL << 32, 1ULL << 32}, kF32, 0)), "no file holds"));
  EXPECT_TRUE(isRefused(withEntry(entry("w", {1}, kF32, 0 - 32ULL)), "which no file reaches"));
  EXPECT_TRUE(isRefused(withEntry(entry("w", {1}, kF32, 64)), "the tensor \"w\" needs 132"));
  EXPECT_TRUE(isRefused(withEntry(entry("w", {100}, kQ4_K, 0)), "a multiple of 256 weights"));
  EXPECT_TRUE(isRefused(withEntry(entry("w", {}, kQ4_0, 0)), "a multiple of 32 weights"));
}

TEST_F(Gguf, RefusesPastTheLimitsInAFileThatIsLargeEnough) {
  const auto failsInLargeFile = [](const std::string& header, std::string_view words) {
    std::istringstream stream(header);
    return failsWith([&] { parseGgufHeader(stream, std::int64_t{1} << 40); }, words);
  };
  EXPECT_TRUE(failsInLargeFile(start(1 << 30, 0), "tensors; the limit is 65536"));
  EXPECT_TRUE(failsInLargeFile(start(0, 1 << 30), "keys; the limit is 65536"));
  EXPECT_TRUE(failsInLargeFile(start(0, 1) + u64(1 << 30), "of a key; the limit is 65535"));
  EXPECT_TRUE(failsInLargeFile(start(0, 1) + key("k", kArray, u32(kString) + u64(1 << 25)),
                               "the limit is 128 MiB"));
}

}  // namespace
}  // namespace wgemm::cli::gguf

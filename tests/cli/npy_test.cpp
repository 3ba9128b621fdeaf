#include "files/npy.h"

#include <limits>

#include "folder.h"

namespace wgemm::cli {
namespace {

class Npy : public InFolder {
 protected:
  HostArray parse(const std::string& contents, Role role = Role::values) {
    write("été 12:30.npy", contents);
    return load("été 12:30.npy", role);
  }

  testing::AssertionResult isRefused(const std::string& contents, const std::string& words) {
    return failsWith([&] { parse(contents); }, "été 12:30.npy: " + words);
  }
};

TEST_F(Npy, ConvertsEveryRealTypeToF32) {
  const Values expected{-2, 100};
  EXPECT_EQ(parse(npy("<f4", "2,", bytesOf(expected))).floats(), expected);
  EXPECT_EQ(parse(npy(">f4", "2,", bytesOf(expected, true))).floats(), expected);
  EXPECT_EQ(parse(npy("<f8", "2,", bytesOf<double>({-2, 100}))).floats(), expected);
  EXPECT_EQ(parse(npy(">f8", "2,", bytesOf<double>({-2, 100}, true))).floats(), expected);
  EXPECT_EQ(parse(npy("|i1", "2,", bytesOf<std::int8_t>({-2, 100}))).floats(), expected);
  EXPECT_EQ(parse(npy(">i2", "2,", bytesOf<std::int16_t>({-2, 100}, true))).floats(), expected);
  EXPECT_EQ(parse(npy("<i4", "2,", bytesOf<std::int32_t>({-2, 100}))).floats(), expected);
  EXPECT_EQ(parse(npy("<i8", "2,", bytesOf<std::int64_t>({-2, 100}))).floats(), expected);
  EXPECT_EQ(parse(npy("<u8", "", bytesOf<std::uint64_t>({1ULL << 63}))).floats(), Values{0x1p63});
  EXPECT_EQ(parse(npy("|b1", "2,", {0, 1})).floats(), (Values{0, 1}));
  EXPECT_EQ(parse(npy("|u1", "1,", "\xff")).dtype, DType::f32);
}

TEST_F(Npy, RefusesAFloat64ThatWouldBecomeInfinite) {
  EXPECT_TRUE(isRefused(npy("<f8", "2,", bytesOf<double>({1, -1e300})), "it holds -1e+300"));
  const double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(parse(npy("<f8", "1,", bytesOf<double>({-infinity}))).floats().at(0), -infinity);
}

TEST_F(Npy, KeepsF16) {
  const HostArray array = parse(npy(">f2", "1,", {0x3e, 0}));
  EXPECT_EQ(array.dtype, DType::f16);
  EXPECT_EQ(array.floats(), Values{1.5});
}

TEST_F(Npy, TakesTwoBytesWithoutATypeAsBf16) {
  const HostArray array = parse(npy("<V2", "1,", bytesOf<std::uint16_t>({0xc040})));
  EXPECT_EQ(array.dtype, DType::bf16);
  EXPECT_EQ(array.floats(), Values{-3});
}

TEST_F(Npy, KeepsCodesAsBytes) {
  EXPECT_EQ(parse(npy("|u1", "1,", "\xff"), Role::zeroPoints).dtype, DType::u8);
  EXPECT_EQ(parse(npy("<i4", "1,", bytesOf<int>({136})), Role::zeroPoints).dtype, DType::u8);
  EXPECT_EQ(parse(npy("<f4", "0,", ""), Role::zeroPoints).dtype, DType::f32);
  const HostArray codes = parse(npy("<i4", "2,", bytesOf<int>({0, 255})), Role::codes);
  EXPECT_EQ(codes.dtype, DType::u8);
  EXPECT_EQ(codes.floats(), (Values{0, 255}));
  EXPECT_TRUE(failsWith([&] { parse(npy("|i1", "1,", "\xff"), Role::codes); }, "it holds -1"));
  EXPECT_TRUE(failsWith([&] { parse(npy("<f4", "0,", ""), Role::codes); }, "expected uint8 codes"));
}

TEST_F(Npy, ReordersFortranArrays) {
  const HostArray array =
      parse(npyWith("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3, 2), }",
                    bytesOf<float>({0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11})));
  EXPECT_EQ(array.shape, (Shape{2, 3, 2}));
  EXPECT_EQ(array.floats(), (Values{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
}

TEST_F(Npy, ReadsEachVersionAndOtherWritersHeaders) {
  for (const char version : {'\1', '\2', '\3'}) {
    const HostArray array = parse(npyWith(
        R"({"shape":(1L,1L),"fortran_order":False,"descr":"<f4"})", bytesOf<float>({7}), version));
    EXPECT_EQ(array.shape, (Shape{1, 1}));
    EXPECT_EQ(array.floats(), Values{7});
  }
}

TEST_F(Npy, WritesTheHeaderThatNumpyWould) {
  const std::string dictionary = "{'descr': '<f2', 'fortran_order': False, 'shape': (3,), }";
  EXPECT_EQ(npyHeader({DType::f16, {3}, {}}),
            npyWith(dictionary + std::string(117 - dictionary.size(), ' '), ""));
}

TEST_F(Npy, RefusesAFileCutAnywhere) {
  const std::string whole = npy("<f4", "2,", bytesOf<float>({1, 2}));
  EXPECT_TRUE(isRefused("", "it is empty"));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_TRUE(isRefused(whole.substr(0, size), "it is cut short")) << size;
  }
}

TEST_F(Npy, NamesWhatIsWrong) {
  EXPECT_TRUE(isRefused("1,2\n3,4\n", "it is not a .npy file"));
  EXPECT_TRUE(isRefused("PK\3\4", "it is a zip archive"));
  EXPECT_TRUE(isRefused("\x80\4", "it is a Python pickle"));
  EXPECT_TRUE(isRefused(npy("<c8", "", ""), "it holds complex numbers"));
  EXPECT_TRUE(isRefused(npy("<f16", "", ""), "it holds long doubles"));
  EXPECT_TRUE(isRefused(npy("|O", "", ""), "it holds pickled"));
  EXPECT_TRUE(isRefused(npy("<U3", "", ""), "its type is \"<U3\""));
  EXPECT_TRUE(isRefused(npyWith("{'descr': [('x', '<f4')]}", ""), "it holds records"));
  EXPECT_TRUE(isRefused(npyWith("{}", "", 4), "its format version is 4"));
  EXPECT_TRUE(isRefused(npyWith("{'descr': '<f4'}", ""), "its header is damaged"));
  EXPECT_TRUE(isRefused(npyWith("{'descr", ""), "its header is damaged"));
  EXPECT_TRUE(isRefused(npy("<f4", "-1,", ""), "its header is damaged"));
  EXPECT_TRUE(failsWith([&] { return load("absent.npy"); }, "absent.npy: No such file"));
  EXPECT_TRUE(failsWith([&] { return load("."); }, "it is a directory"));
}

TEST_F(Npy, RefusesPastTheLimits) {
  std::string axes;
  for (int axis = 0; axis < 65; ++axis) axes += "1,";
  EXPECT_TRUE(isRefused(npy("<f4", axes, "1234"), "it has over 64 axes"));
  EXPECT_TRUE(isRefused(npy("<f4", "100000, 100000", ""), "it is cut short"));
  EXPECT_TRUE(isRefused(npy("<f4", "4294967296, 4294967296", ""), "its header claims float32"));
  EXPECT_TRUE(isRefused(npyWith(std::string(70000, ' '), "", 2), "its header claims 70013 bytes"));
}

TEST_F(Npy, ReadsAMaskOfAnyIntegersAsBooleans) {
  for (const std::string& file : {npy("|b1", "3,", {1, 0, 1}), npy("|u1", "3,", {1, 0, 1}),
                                  npy(">i4", "3,", bytesOf<std::int32_t>({1, 0, 1}, true)),
                                  npy("<i8", "3,", bytesOf<std::int64_t>({1, 0, 1}))}) {
    write("m.npy", file);
    const HostArray mask = load("m.npy", Role::mask);
    EXPECT_EQ(mask.dtype, DType::u8);
    EXPECT_EQ(mask.floats(), (Values{1, 0, 1}));
  }
  write("m.npy", npy("|u1", "2,", {1, 2}));
  EXPECT_TRUE(failsWith([&] { return load("m.npy", Role::mask); }, "it holds 2; expected only 0"));
  write("m.npy", npy("<i8", "1,", bytesOf<std::int64_t>({(std::int64_t{1} << 32) + 1})));
  EXPECT_TRUE(failsWith([&] { return load("m.npy", Role::mask); }, "it holds 4294967297"));
}

TEST_F(Npy, SaturatesLengthsAndKeepsTheOthersExact) {
  using Range = std::numeric_limits<std::int32_t>;
  const auto lengthsIn = [&](const std::string& file) {
    write("l.npy", file);
    return std::string(asText(load("l.npy", Role::lengths).data));
  };
  constexpr std::int64_t kWraps = std::int64_t{1} << 32;
  EXPECT_EQ(lengthsIn(npy("<i8", "4,", bytesOf<std::int64_t>({16777217, -1, kWraps, 1 - kWraps}))),
            bytesOf<std::int32_t>({16777217, -1, Range::max(), Range::min()}));
  EXPECT_EQ(lengthsIn(npy(">u8", "2,", bytesOf<std::int64_t>({3, -1}, true))),
            bytesOf<std::int32_t>({3, Range::max()}));
  EXPECT_TRUE(failsWith([&] { lengthsIn(npy("|b1", "1,", {1})); }, "it holds bool; expected len"));
}

}  // namespace
}  // namespace wgemm::cli

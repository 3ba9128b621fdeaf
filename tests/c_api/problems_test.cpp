// Every field and enumerator of the C structs reaches the C++ one of its name.
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

#include "c_api/arguments.h"
#include "json/fields.h"
#include "json/forms.h"
#include "support.h"
#include "support/text.h"

namespace wgemm::test {
namespace {

class CProblems : public testing::Test, protected Arena {
 protected:
  static nlohmann::json read(const WGEMMProblem& problem) {
    return problemToJson(c::problemOf(&problem, c::Tensors::optional));
  }

  static Tensor of(std::int64_t size) { return {.shape = {size}}; }
};

TEST_F(CProblems, TheInitializersHaveTheDefaultsOfCpp) {
  WGEMMMatmul matmul = WGEMM_MATMUL_INIT;
  EXPECT_EQ(read(matmul.problem), problemToJson(Matmul{}));
  matmul.a = keep<WGEMMTensor>(WGEMM_TENSOR_INIT);
  matmul.epilogue = keep<WGEMMEpilogue>(WGEMM_EPILOGUE_INIT);
  matmul.out = keep<WGEMMOutput>(WGEMM_OUTPUT_INIT);
  matmul.integer = keep<WGEMMIntegerQuantization>(WGEMM_INTEGER_QUANTIZATION_INIT);
  matmul.quantization = keep<WGEMMQuantization>(WGEMM_QUANTIZATION_INIT);
  EXPECT_EQ(read(matmul.problem), problemToJson(Matmul{.quantization = Quantization{}}));

  EXPECT_EQ(read(keep<WGEMMConv>(WGEMM_CONV1D_INIT)->problem), problemToJson(Conv1d{}));
  EXPECT_EQ(read(keep<WGEMMConv>(WGEMM_CONV2D_INIT)->problem), problemToJson(Conv2d{}));
  EXPECT_EQ(read(keep<WGEMMConv>(WGEMM_CONV_TRANSPOSE_INIT)->problem),
            problemToJson(ConvTranspose{}));
  EXPECT_EQ(read(keep<WGEMMAttention>(WGEMM_ATTENTION_INIT)->problem), problemToJson(Attention{}));
  EXPECT_EQ(nlohmann::json(c::optionsOf(keep<WGEMMOptions>(WGEMM_OPTIONS_INIT))),
            nlohmann::json(Options{}));
  EXPECT_EQ(keep<WGEMMTuneOptions>(WGEMM_TUNE_OPTIONS_INIT)->seconds, TuneOptions{}.seconds);
}

TEST_F(CProblems, AMatmulKeepsEveryField) {
  const WGEMMTensor a{sizeof a,
                      WGEMMDType_BF16,
                      1,
                      dims({{WGEMMDimKind_UpTo, 8, 4}, WGEMM_LENGTH_UP_TO(6)}),
                      dims({WGEMM_FIXED(7), WGEMM_UP_TO(5)}),
                      16};
  const WGEMMEpilogue epilogue{sizeof epilogue,
                               2,
                               3,
                               WGEMMActivation_Clip,
                               4,
                               5,
                               7,
                               WGEMMActivation_Silu,
                               keep(8.0F),
                               tensor({1}),
                               tensor({2}),
                               tensor({3}),
                               tensor({4}),
                               tensor({5}),
                               tensor({6})};
  const WGEMMQuantization codes{sizeof codes, 2, 64, tensor({7}), tensor({8})};
  const WGEMMIntegerQuantization integer{sizeof integer, tensor({9}), tensor({10}), tensor({11}),
                                         tensor({12})};
  const WGEMMOutput out{sizeof out, WGEMMDType_F16, dims({WGEMM_FIXED(3)}), 32};
  const WGEMMMatmul given{{sizeof given, WGEMMOperation_Matmul},
                          &a,
                          tensor({13}),
                          1,
                          0,
                          2,
                          WGEMMBlockFormat_Q6_K,
                          WGEMMGating_Halves,
                          &codes,
                          &integer,
                          14,
                          &epilogue,
                          &out,
                          WGEMMPrecision_F16Sums};

  const Matmul expected{.a = {DType::bf16, {upTo(8, 4), lengthUpTo(6)}, {7, upTo(5)}, 16, true},
                        .b = of(13),
                        .transA = true,
                        .constantB = true,
                        .quantization = Quantization{2, 64, of(7), of(8)},
                        .epilogue = {2, 3, of(1), of(2), Activation::clip, 4, 5, 7, of(3), of(4),
                                     of(5), of(6), Activation::silu, 8},
                        .out = {DType::f16, {3}, 32},
                        .precision = {.f16Sums = true},
                        .blockFormat = BlockFormat::q6_k,
                        .gated = Gating::halves,
                        .integer = {of(9), of(10), of(11), of(12)},
                        .rowsPerBuffer = 14};
  EXPECT_EQ(read(given.problem), problemToJson(expected));
}

TEST_F(CProblems, AConvolutionKeepsEveryField) {
  WGEMMEpilogue epilogue = WGEMM_EPILOGUE_INIT;
  epilogue.alpha = 2;
  const WGEMMOutput out{sizeof out, WGEMMDType_F16, {}, 256};
  WGEMMConv given{{sizeof given, WGEMMOperation_Conv2d},
                  tensor({1}),
                  tensor({2}),
                  WGEMMLayout_NHWC,
                  WGEMMFilterLayout_HWIO,
                  WGEMMPadding_SameLower,
                  1,
                  shape({2, 3}),
                  shape({4, 5}),
                  shape({6, 7, 8, 9}),
                  {},
                  10,
                  &epilogue,
                  &out,
                  WGEMMPrecision_Winograd};
  const auto expected = [](auto conv) {
    conv.a = of(1);
    conv.b = of(2);
    conv.layout = Layout::nhwc;
    conv.filterLayout = FilterLayout::hwio;
    conv.padding = Padding::sameLower;
    conv.groups = 10;
    conv.constantB = conv.precision.winograd = true;
    conv.epilogue.alpha = 2;
    conv.out.dtype = DType::f16;
    return problemToJson(conv);
  };
  EXPECT_EQ(read(given.problem),
            expected(Conv2d{.stride = {2, 3}, .dilation = {4, 5}, .pads = {6, 7, 8, 9}}));

  given.problem.operation = WGEMMOperation_Conv1d;
  given.stride = shape({2});
  given.dilation = shape({4});
  given.pads = shape({6, 8});
  EXPECT_EQ(read(given.problem), expected(Conv1d{.stride = 2, .dilation = 4, .pads = {6, 8}}));

  given.problem.operation = WGEMMOperation_ConvTranspose;
  given.outputPadding = shape({1});
  EXPECT_EQ(read(given.problem),
            expected(ConvTranspose{
                .stride = {2}, .dilation = {4}, .pads = {6, 8}, .outputPadding = {1}}));
}

TEST_F(CProblems, AttentionKeepsEveryField) {
  const WGEMMOutput out{sizeof out, WGEMMDType_F16, {}, 256};
  const WGEMMAttention given{{sizeof given, WGEMMOperation_Attention},
                             tensor({1}),
                             tensor({2}),
                             tensor({3}),
                             keep(0.5F),
                             keep<std::int64_t>(-4),
                             1,
                             30,
                             {5, 6},
                             tensor({7}),
                             tensor({8}),
                             tensor({9}),
                             &out,
                             WGEMMPrecision_F16Inputs};
  const Attention expected{of(1),
                           of(2),
                           of(3),
                           0.5F,
                           true,
                           -4,
                           {5, 6},
                           of(7),
                           30,
                           of(8),
                           of(9),
                           {DType::f16},
                           {.f16Inputs = true}};
  EXPECT_EQ(read(given.problem), problemToJson(expected));
}

TEST_F(CProblems, EachFlagSetsItsOwnPermission) {
  const std::map<std::string, WGEMMPrecision> flags{{"f16Inputs", WGEMMPrecision_F16Inputs},
                                                    {"f16Sums", WGEMMPrecision_F16Sums},
                                                    {"int8Inputs", WGEMMPrecision_Int8Inputs},
                                                    {"splitF32", WGEMMPrecision_SplitF32},
                                                    {"winograd", WGEMMPrecision_Winograd}};
  for (const auto& flag : flags) {
    WGEMMMatmul given = WGEMM_MATMUL_INIT;
    given.precision = flag.second;
    const Precision precision =
        std::get<Matmul>(c::problemOf(&given.problem, c::Tensors::optional)).precision;
    forEachField(precision,
                 [&](std::string_view name, bool isSet) { EXPECT_EQ(isSet, name == flag.first); });
  }
}

TEST_F(CProblems, TheOptionsKeepEveryField) {
  const WGEMMSize size{sizeof size, WGEMMSlot_K, shape({1, 2}), shape({3, 4})};
  const WGEMMSizes sizes{1, &size};
  const Options options =
      c::optionsOf(keep(WGEMMOptions{sizeof(WGEMMOptions), "up", "tiled", 5, 6, 0, 1, 1, &sizes}));
  const Options expected{"tiled", 5, false, {{.k = {.shape = {1, 2}, .strides = {3, 4}}}}, 6};
  EXPECT_EQ(nlohmann::json(options), nlohmann::json(expected));
  EXPECT_TRUE(options.lazy);
  EXPECT_EQ(options.label, "up");
}

TEST_F(CProblems, EachEnumeratorInTheHeadersHasTheValueOfItsNamesake) {
  const std::map<std::string, std::span<const std::string_view>> names{
      {"Activation", kActivationNames},
      {"BlockFormat", kBlockFormatNames},
      {"DType", kDTypeNames},
      {"ErrorCode", kErrorCodeNames},
      {"FilterLayout", kFilterLayoutNames},
      {"Gating", kGatingNames},
      {"Layout", kLayoutNames},
      {"Operation", kOpNames},
      {"Padding", kPaddingNames},
      {"Slot", kSlotNames}};
  const std::regex enumerator(R"(^  WGEMM(\w+?)_(\w+) = ([1-9]\d*))");
  std::size_t seen = 0, listed = 0;
  for (const char* header : {"include/wgemm/problem_c.h", "include/wgemm/wgemm_c.h"}) {
    std::ifstream file(header);
    std::smatch match;
    for (std::string line; std::getline(file, line);) {
      if (!std::regex_search(line, match, enumerator) || !names.contains(match[1])) continue;
      std::string name = lowerCase(names.at(match[1])[std::stoul(match[3]) - 1]);
      std::erase(name, '-');
      EXPECT_EQ(lowerCase(match.str(2)), name);
      ++seen;
    }
  }
  for (const auto& entry : names) listed += entry.second.size();
  EXPECT_EQ(seen, listed - 1);  // `Slot::parameters` is no operand.
}

}  // namespace
}  // namespace wgemm::test

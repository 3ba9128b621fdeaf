#include "files/ggml_types.h"

#include "support/names.h"

namespace wgemm::cli {
namespace {

/// It includes those that ggml has dropped, as old files still hold them.
constexpr auto kGgmlNames = std::to_array<std::string_view>(
    {"F32",   "F16",        "Q4_0",       "Q4_1",       "Q4_2",     "Q4_3",     "Q5_0",
     "Q5_1",  "Q8_0",       "Q8_1",       "Q2_K",       "Q3_K",     "Q4_K",     "Q5_K",
     "Q6_K",  "Q8_K",       "IQ2_XXS",    "IQ2_XS",     "IQ3_XXS",  "IQ1_S",    "IQ4_NL",
     "IQ3_S", "IQ2_S",      "IQ4_XS",     "I8",         "I16",      "I32",      "I64",
     "F64",   "IQ1_M",      "BF16",       "Q4_0_4_4",   "Q4_0_4_8", "Q4_0_8_8", "TQ1_0",
     "TQ2_0", "IQ4_NL_4_4", "IQ4_NL_4_8", "IQ4_NL_8_8", "MXFP4",    "NVFP4",    "Q1_0"});

constexpr auto kGgmlNumbers = std::to_array<std::pair<std::string_view, ElementType>>({
    {"F32", {Number::ieeeFloat, 4}},
    {"F16", {Number::ieeeFloat, 2}},
    {"BF16", {Number::brainFloat, 2}},
    {"F64", {Number::ieeeFloat, 8}},
    {"I8", {Number::signedInteger, 1}},
    {"I16", {Number::signedInteger, 2}},
    {"I32", {Number::signedInteger, 4}},
    {"I64", {Number::signedInteger, 8}},
});

}  // namespace

std::optional<GgmlType> readableGgmlType(std::uint32_t number) {
  if (number >= kGgmlNames.size()) return std::nullopt;
  const std::string_view name = kGgmlNames[number];
  for (const auto& [known, element] : kGgmlNumbers) {
    if (known == name) return GgmlType{element};
  }
  if (std::ranges::count(kBlockFormatNames, name) == 0) return std::nullopt;
  return GgmlType{{Number::unsignedInteger, 1}, parseName<BlockFormat>("the type", name)};
}

void failGgmlType(std::string_view tensor, std::uint32_t number) {
  std::vector<std::string_view> readable(kBlockFormatNames.begin(), kBlockFormatNames.end());
  for (const auto& [name, element] : kGgmlNumbers) readable.push_back(name);
  failInvalid("the tensor {:?} has the {}; expected one of {}", tensor,
              number < kGgmlNames.size() ? fmt::format("unsupported type {}", kGgmlNames[number])
                                         : fmt::format("unknown type {}", number),
              fmt::join(readable, ", "));
}

}  // namespace wgemm::cli

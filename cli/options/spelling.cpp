#include "options/spelling.h"

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "attention/kernels/attention_kernel.h"
#include "gemm/kernels/gemm_kernel.h"
#include "support/text.h"

namespace wgemm::cli {
namespace {

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::string bareName(std::string_view text) {
  std::string name = lowerCase(text);
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return name;
}

std::optional<std::int64_t> readInteger(std::string_view text, std::int64_t least = 0) {
  text = trimmed(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  if (value < least || value > kMaxInteger) return std::nullopt;
  return value;
}

std::optional<DType> readFloatType(std::string_view text) {
  const std::string name = bareName(text);
  for (const char* spelling : {"f32", "fp32", "float32", "float", "single"}) {
    if (name == spelling) return DType::f32;
  }
  for (const char* spelling : {"f16", "fp16", "float16", "half"}) {
    if (name == spelling) return DType::f16;
  }
  if (name == "bf16" || name == "bfloat16") return DType::bf16;
  return std::nullopt;
}

/// Operations share some names, and each is listed once.
std::vector<std::string_view> familyNames() {
  std::vector<std::string_view> names;
  const auto add = [&](const Family* family) {
    if (std::ranges::count(names, family->name) == 0) names.push_back(family->name);
  };
  std::ranges::for_each(kGemmFamilies, add);
  std::ranges::for_each(kIntegerFamilies, add);
  std::ranges::for_each(kAttentionFamilies, add);
  return names;
}

/// Sets `padding`, and returns the pads, which for a name are one zero.
Shape readPadding(std::string_view field, std::string_view text, std::string_view form,
                  std::initializer_list<std::size_t> counts, Padding& padding) {
  // TensorFlow's SAME is ONNX's SAME_UPPER.
  const std::string name = bareName(text) == "same" ? "sameupper" : bareName(text);
  const auto named = std::ranges::find(kAutoPaddingNames, name, bareName);
  padding = named != kAutoPaddingNames.end() ? parseName<Padding>(field, *named) : Padding::given;
  if (padding != Padding::given) return {0};
  return parseSizes(
      field, text, fmt::format("{}, or else {}", fmt::join(kAutoPaddingNames, ", "), form), counts);
}

/// Returns the one of `layouts` that `text` is without its h, or else `text`.
std::string_view withHeight(std::string_view text, Names layouts) {
  const auto found = std::ranges::find(layouts, bareName(text), [](std::string_view layout) {
    std::string name(layout);
    std::erase(name, 'h');
    return name;
  });
  return found != layouts.end() ? *found : text;
}

}  // namespace

std::int64_t parseInteger(std::string_view field, std::string_view text, std::int64_t least) {
  const auto value = readInteger(text, least);
  if (!value) {
    failInvalid("{} is {:?}; expected a whole number from {} to {}", field, text, least,
                kMaxInteger);
  }
  return *value;
}

float parseFloat(std::string_view field, std::string_view text) {
  const std::string number(trimmed(text));
  char* end = nullptr;
  const float value = std::strtof(number.c_str(), &end);
  if (number.empty() || end != number.c_str() + number.size() || std::isnan(value)) {
    failInvalid("{} is {:?}; expected a number, such as -0.5", field, text);
  }
  return value;
}

Shape parseSizes(std::string_view field, std::string_view text, std::string_view form,
                 std::initializer_list<std::size_t> counts) {
  constexpr std::string_view kTimes = "×";
  Shape sizes;
  bool valid = true;
  for (std::size_t start = 0; valid && start <= text.size();) {
    const std::string_view rest = text.substr(start);
    const std::size_t length =
        std::min({rest.find_first_of("xX,"), rest.find(kTimes), rest.size()});
    const auto size = readInteger(rest.substr(0, length));
    sizes.push_back(size.value_or(0));
    valid = size && sizes.size() <= std::max(counts);
    start += length + (rest.substr(length).starts_with(kTimes) ? kTimes.size() : 1);
  }
  if (!valid || std::ranges::count(counts, sizes.size()) == 0) {
    failInvalid("{} is {:?}; expected {}, in whole numbers from 0 to {}", field, text, form,
                kMaxInteger);
  }
  return sizes;
}

std::array<std::int64_t, 2> parsePair(std::string_view field, std::string_view text) {
  const Shape sizes = parseSizes(field, text, "H,W or one number for both", {1, 2});
  return {sizes.front(), sizes.back()};
}

std::array<std::int64_t, 2> parseWindow(std::string_view field, std::string_view text) {
  const std::size_t comma = text.find(',');
  const auto left = readInteger(text.substr(0, comma), -1);
  const auto right =
      comma == std::string_view::npos ? left : readInteger(text.substr(comma + 1), -1);
  if (!left || !right) {
    failInvalid(
        "{} is {:?}; expected LEFT,RIGHT or one number for both, from 0 to {} or -1 for no bound",
        field, text, kMaxInteger);
  }
  return {*left, *right};
}

std::size_t parseChoice(std::string_view field, std::string_view text, Names names) {
  const auto found = std::ranges::find(names, bareName(text), bareName);
  if (found == names.end()) {
    failInvalid("{} is {:?}; expected one of {}", field, text, fmt::join(names, ", "));
  }
  return static_cast<std::size_t>(found - names.begin());
}

DType parseDType(std::string_view field, std::string_view text) {
  if (const auto dtype = readFloatType(text)) return *dtype;
  failInvalid("{} is {:?}; expected one of f32, f16, bf16", field, text);
}

DType parseMaskDType(std::string_view field, std::string_view text) {
  const std::string name = bareName(text);
  if (name == "bool" || name == "boolean" || name == "u8") return DType::u8;
  if (const auto dtype = readFloatType(text)) return *dtype;
  failInvalid("{} is {:?}; expected one of bool, f32, f16, bf16", field, text);
}

DType parseByteDType(std::string_view field, std::string_view text) {
  const std::string name = bareName(text);
  if (name == "i8" || name == "int8" || name == "s8") return DType::i8;
  if (name == "u8" || name == "uint8") return DType::u8;
  failInvalid("{} is {:?}; expected one of i8, u8", field, text);
}

DType parseSumDType(std::string_view field, std::string_view text) {
  const std::string name = bareName(text);
  if (name == "i32" || name == "int32") return DType::i32;
  if (const auto dtype = readFloatType(text)) return *dtype;
  failInvalid("{} is {:?}; expected one of i32, f32, f16, bf16", field, text);
}

void parsePadding(std::string_view field, std::string_view text, Conv2d& conv) {
  const Shape pads = readPadding(field, text, "TOP,LEFT,BOTTOM,RIGHT or H,W or one for all",
                                 {1, 2, 4}, conv.padding);
  for (std::size_t side = 0; side < conv.pads.size(); ++side)
    conv.pads[side] = pads[side % pads.size()];
}

void parsePadding(std::string_view field, std::string_view text, Conv1d& conv) {
  const Shape pads = readPadding(field, text, "BEGIN,END or one for both", {1, 2}, conv.padding);
  conv.pads = {pads.front(), pads.back()};
}

void parsePadding(std::string_view field, std::string_view text, ConvTranspose& conv) {
  conv.pads = readPadding(field, text, "BEGIN,END or TOP,LEFT,BOTTOM,RIGHT or H,W or one for all",
                          {1, 2, 4}, conv.padding);
}

Layout parseLayout(std::string_view field, std::string_view text) {
  return parseEnum<Layout>(field, withHeight(text, kLayoutNames));
}

FilterLayout parseFilterLayout(std::string_view field, std::string_view text) {
  return parseEnum<FilterLayout>(field, withHeight(text, kFilterLayoutNames));
}

std::string parseKernel(std::string_view field, std::string_view text) {
  if (bareName(text) == "auto") return "";
  const std::vector<std::string_view> families = familyNames();
  const std::size_t colon = std::min(text.find(':'), text.size());
  std::string kernel(families[parseChoice(field, text.substr(0, colon), families)]);
  kernel += lowerCase(trimmed(text.substr(colon)));
  // A setting begins with a letter, so a comma before a digit parts two sizes.
  for (std::size_t i = 1; i < kernel.size(); ++i) {
    if (kernel[i - 1] == ',' && kernel[i] >= '0' && kernel[i] <= '9') kernel[i - 1] = 'x';
  }
  return kernel;
}

}  // namespace wgemm::cli

// Holds the command line's options to the fields of the problems.
#include <map>

#include "json/fields.h"
#include "program.h"
#include "support/text.h"

namespace wgemm::cli {
namespace {

/// A field `clipMin` is the option `--clip-min`, but for those that are listed.
std::string optionFor(std::string_view field) {
  static const std::map<std::string_view, std::string> kIrregular{
      {"addend", "--add"},         {"blockFormat", "--format"}, {"constantB", "--constant"},
      {"dtype", "--out-dtype"},    {"padding", "--pad"},        {"pads", "--pad"},
      {"multiplier", "--multiply"}};
  if (kIrregular.contains(field)) return kIrregular.at(field);
  std::string option = "--";
  for (const char letter : field) {
    if (letter >= 'A' && letter <= 'Z') option += '-';
    option += letter;
  }
  return lowerCase(option);
}

class Settings : public Program {
 protected:
  /// The tensors themselves, and how they lie in buffers, follow from the files or the sizes.
  template <class Field>
  void expectOptions(std::string_view name, const Field& field) {
    for (const char* implied : {"a", "b", "q", "k", "v", "scales", "strides", "alignment"}) {
      if (name == implied) return;
    }
    // This record's options are those of matmul-integer.
    if (name == "integer") return;
    if constexpr (std::same_as<Field, std::optional<Quantization>>) {
      expectOptions(name, Quantization{});
    } else if constexpr (Record<const Field>) {
      forEachField(field,
                   [&](std::string_view inner, const auto& value) { expectOptions(inner, value); });
    } else {
      EXPECT_TRUE(contains(out, "  " + optionFor(name) + " ")) << "No option sets " << name;
    }
  }
};

TEST_F(Settings, EachFieldOfAProblemHasAnOption) {
  ASSERT_TRUE(succeeds("explain matmul --help"));
  expectOptions("matmul", Matmul{});
  for (const std::string command : {"explain matmul-integer", "matmul-integer"}) {
    ASSERT_TRUE(succeeds(command + " --help"));
    expectOptions("quantization", IntegerQuantization{});
    expectOptions("epilogue", Epilogue{});
  }
  ASSERT_TRUE(succeeds("explain conv2d --help"));
  expectOptions("conv2d", Conv2d{});
  for (const std::string way : {"explain ", ""}) {
    ASSERT_TRUE(succeeds(way + "conv1d --help"));
    expectOptions("conv1d", Conv1d{});
    ASSERT_TRUE(succeeds(way + "conv-transpose --help"));
    expectOptions("conv-transpose", ConvTranspose{});
  }
  for (const std::string command : {"explain attention", "attention"}) {
    ASSERT_TRUE(succeeds(command + " --help"));
    expectOptions("attention", Attention{});
  }
}

}  // namespace
}  // namespace wgemm::cli

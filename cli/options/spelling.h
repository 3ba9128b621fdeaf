// The values of options, however people spell them. An error names `field` and what it takes.
#pragma once

#include <string>
#include <string_view>

#include "support/names.h"

namespace wgemm::cli {

/// The largest number that an option takes.
inline constexpr std::int64_t kMaxInteger = (std::int64_t{1} << 31) - 1;

std::int64_t parseInteger(std::string_view field, std::string_view text, std::int64_t least = 0);

/// Anything but NaN. "inf" and "-inf" are infinite.
float parseFloat(std::string_view field, std::string_view text);

/// Whole numbers between "x", "X", "×" or commas, as many as one of `counts`. `form` shows how
/// they are meant: "MxNxK".
Shape parseSizes(std::string_view field, std::string_view text, std::string_view form,
                 std::initializer_list<std::size_t> counts);

/// "H,W", or one number for both.
std::array<std::int64_t, 2> parsePair(std::string_view field, std::string_view text);

/// "LEFT,RIGHT", or one number for both. -1 is no bound.
std::array<std::int64_t, 2> parseWindow(std::string_view field, std::string_view text);

/// Either letter case, with "-", "_" or nothing between the words.
std::size_t parseChoice(std::string_view field, std::string_view text, Names names);

template <Named Enum>
Enum parseEnum(std::string_view field, std::string_view text) {
  return static_cast<Enum>(parseChoice(field, text, namesOf(Enum{})));
}

/// f32, f16 or bf16, also as "float16", "fp16", "half" and the like.
DType parseDType(std::string_view field, std::string_view text);

/// The same, or "bool" for u8.
DType parseMaskDType(std::string_view field, std::string_view text);

/// i8 or u8, also as "int8" and "uint8".
DType parseByteDType(std::string_view field, std::string_view text);

/// The result of an integer product: i32, or a type of floats.
DType parseSumDType(std::string_view field, std::string_view text);

/// The paddings that `--pad` takes by name: all but `given`, which is written as numbers.
inline constexpr Names kAutoPaddingNames = Names(kPaddingNames).subspan(1);

/// Four pads, two for the height and the width, one for all sides, or the name of a `Padding`.
void parsePadding(std::string_view field, std::string_view text, Conv2d& conv);
/// Two pads, one for both ends, or such a name.
void parsePadding(std::string_view field, std::string_view text, Conv1d& conv);
/// Either of those. The pads are kept as they are given.
void parsePadding(std::string_view field, std::string_view text, ConvTranspose& conv);

/// These also take the names of one dimension, which have no h: "nwc", "oiw".
Layout parseLayout(std::string_view field, std::string_view text);
FilterLayout parseFilterLayout(std::string_view field, std::string_view text);

/// A value for `Options::kernel`, of any operation. "auto" leaves the choice to the planner.
std::string parseKernel(std::string_view field, std::string_view text);

}  // namespace wgemm::cli

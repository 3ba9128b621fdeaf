// The types of GGUF's tensors, by the numbers that ggml gives them.
#pragma once

#include "files/stored_array.h"

namespace wgemm::cli {

struct GgmlType {
  ElementType element;  ///< uint8 for blocks.
  std::optional<BlockFormat> blockFormat{};
};

/// Returns nothing for a type that wgemm cannot read.
std::optional<GgmlType> readableGgmlType(std::uint32_t number);

/// Names the type, and those that would have been read.
[[noreturn]] void failGgmlType(std::string_view tensor, std::uint32_t number);

}  // namespace wgemm::cli

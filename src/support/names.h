// Enumerators to and from the names that stand beside them in the public headers.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "support/fail.h"
#include "wgemm/plan.h"

namespace wgemm {

using Names = std::span<const std::string_view>;

constexpr Names namesOf(ErrorCode /*tag*/) { return kErrorCodeNames; }
constexpr Names namesOf(DType /*tag*/) { return kDTypeNames; }
constexpr Names namesOf(Activation /*tag*/) { return kActivationNames; }
constexpr Names namesOf(BlockFormat /*tag*/) { return kBlockFormatNames; }
constexpr Names namesOf(Gating /*tag*/) { return kGatingNames; }
constexpr Names namesOf(Layout /*tag*/) { return kLayoutNames; }
constexpr Names namesOf(FilterLayout /*tag*/) { return kFilterLayoutNames; }
constexpr Names namesOf(Padding /*tag*/) { return kPaddingNames; }
constexpr Names namesOf(Slot /*tag*/) { return kSlotNames; }
constexpr Names namesOf(Access /*tag*/) { return kAccessNames; }

template <class Enum>
concept Named = requires(Enum value) { namesOf(value); };

template <Named Enum>
std::string_view nameOf(Enum value) {
  const Names names = namesOf(value);
  const auto index = static_cast<std::size_t>(value);
  if (index >= names.size()) failInvalid("{} is none of {}", index, fmt::join(names, ", "));
  return names[index];
}

template <Named Enum>
Enum parseName(std::string_view field, std::string_view name) {
  const Names names = namesOf(Enum{});
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    failInvalid("{} is \"{}\"; expected one of {}", field, name, fmt::join(names, ", "));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace wgemm

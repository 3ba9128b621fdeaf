// What the fuzzers share. An `Error` is the right answer to bad input; all else is a finding.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <source_location>
#include <span>
#include <string_view>

#include "support/fail.h"

namespace wgemm::fuzz {

/// Each fuzzer defines this.
void tryInput(std::string_view input);

inline void require(bool holds, std::string_view what = {},
                    std::source_location where = std::source_location::current()) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: this does not hold. {}\n", where.file_name(), where.line(), what);
  std::abort();
}

inline std::span<const std::byte> asBytes(std::string_view text) {
  return std::as_bytes(std::span(text));
}

}  // namespace wgemm::fuzz

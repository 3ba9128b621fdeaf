// Warnings go to standard error, and leave the exit status as it is.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace wgemm::cli {

inline void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

}  // namespace wgemm::cli

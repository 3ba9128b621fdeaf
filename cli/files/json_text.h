// JSON from files that anyone may have written.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace wgemm::cli {

inline constexpr int kMaxJsonDepth = 16;

/// As `parseJson`, but refuses deeper nesting before it allocates anything.
nlohmann::json parseShallowJson(std::string_view text, std::string_view what);

}  // namespace wgemm::cli

// Evaluates the integer constants of a shader, as far as the unroller needs them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

namespace wgemm {

/// Knows the `const NAME = ...;` that begin a line of the source, which must outlive it.
/// Understands + - * / %, parentheses, `min`, `max`, `select`, `true` and `false`.
class Constants {
 public:
  explicit Constants(std::string_view source);

  [[nodiscard]] std::int64_t evaluate(std::string_view expression) const;

 private:
  class Parser;
  struct Definition {
    std::string_view text;
    mutable std::optional<std::int64_t> value;  ///< Once it has been needed.
  };
  std::map<std::string_view, Definition> definitions_;
};

}  // namespace wgemm

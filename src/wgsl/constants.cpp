#include "wgsl/constants.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "support/fail.h"
#include "support/text.h"

namespace wgemm {

class Constants::Parser {
 public:
  /// `budget` counts down the terms that may still be read, which bounds both depth and time.
  Parser(const Constants& constants, std::string_view text, int& budget)
      : constants_(&constants), whole_(text), rest_(text), budget_(&budget) {}

  std::int64_t all() {
    const std::int64_t value = sum();
    skipSpace();
    if (!rest_.empty()) refuse("it has an unknown operator");
    return value;
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    fail(ErrorCode::internal, "cannot evaluate the constant `{}`: {}", whole_, why);
  }

  void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size())); }

  bool take(char symbol) {
    skipSpace();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[nodiscard]] std::int64_t checked(std::int64_t value) const {
    if (value < 0 || value > INT32_MAX) refuse("it is out of range");
    return value;
  }

  std::int64_t sum() {
    for (std::int64_t value = product();;) {
      if (take('+')) {
        value = checked(value + product());
      } else if (take('-')) {
        value = checked(value - product());
      } else {
        return value;
      }
    }
  }

  std::int64_t product() {
    const auto divisor = [&] {
      const std::int64_t value = term();
      if (value == 0) refuse("it divides by zero");
      return value;
    };
    for (std::int64_t value = term();;) {
      if (take('*')) {
        value = checked(value * term());
      } else if (take('/')) {
        value /= divisor();
      } else if (take('%')) {
        value %= divisor();
      } else {
        return value;
      }
    }
  }

  std::int64_t call(std::string_view function) {
    std::vector<std::int64_t> arguments{sum()};
    while (take(',')) arguments.push_back(sum());
    if (!take(')')) refuse("a parenthesis is not closed");
    if (function.empty() && arguments.size() == 1) return arguments[0];
    if (function == "min" && arguments.size() == 2) return std::ranges::min(arguments);
    if (function == "max" && arguments.size() == 2) return std::ranges::max(arguments);
    if (function == "select" && arguments.size() == 3) return arguments[arguments[2] != 0 ? 1 : 0];
    refuse("it calls an unknown function");
  }

  std::int64_t term() {
    if (--*budget_ < 0) refuse("it is too long, or defined by itself");
    skipSpace();
    const auto length = std::ranges::find_if_not(rest_, isIdentifierCharacter) - rest_.begin();
    std::string_view word = rest_.substr(0, static_cast<std::size_t>(length));
    rest_.remove_prefix(word.size());
    if (take('(')) return call(word);
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
    if (const auto found = constants_->definitions_.find(word);
        found != constants_->definitions_.end()) {
      auto& [text, value] = found->second;
      if (!value) value = Parser(*constants_, text, *budget_).all();
      return *value;
    }

    if (word.ends_with('u')) word.remove_suffix(1);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size()) refuse("it has an unknown name");
    return checked(value);
  }

  const Constants* constants_;
  std::string_view whole_;
  std::string_view rest_;
  int* budget_;
};

Constants::Constants(std::string_view source) {
  constexpr std::string_view kKeyword = "\nconst ";
  for (std::size_t at = source.find(kKeyword); at != std::string_view::npos;
       at = source.find(kKeyword, at + 1)) {
    const std::string_view rest = source.substr(at + kKeyword.size());
    const std::string_view statement = rest.substr(0, rest.find(';'));
    const std::size_t equals = statement.find(" =");
    if (equals == std::string_view::npos) continue;
    definitions_.emplace(statement.substr(0, equals), Definition{statement.substr(equals + 2), {}});
  }
}

std::int64_t Constants::evaluate(std::string_view expression) const {
  int budget = 500;
  return Parser(*this, expression, budget).all();
}

}  // namespace wgemm

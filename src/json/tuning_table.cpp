// Tuning tables as text. docs/tuning.md has the format.
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "support/fail.h"

namespace wgemm {
namespace {

constexpr std::size_t kMaxTableBytes = 1 << 24;

/// An item to a line, so that people can read it and version control can merge it.
std::string memberOf(std::string_view name, const auto& items) {
  std::string text = fmt::format(",\n  \"{}\": [", name);
  for (const auto& item : items) {
    text += &item == items.data() ? "\n    " : ",\n    ";
    text += nlohmann::json(item).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  return text + "\n  ]";
}

}  // namespace

Result<TuningTable> TuningTable::tryParse(std::string_view json, std::string_view name) {
  return attempt([&] {
    if (json.size() > kMaxTableBytes) {
      failInvalid("{} has {} bytes; expected at most {}", name, json.size(), kMaxTableBytes);
    }
    return tuningFromJson(parseShallowJson(json, name), name);
  });
}

std::string toJson(const TuningTable& table) {
  // wgemm 0.1 refuses a field that it does not know, so an empty list is left out.
  return fmt::format(
      "{{\n  \"version\": {}{}{}\n}}\n", TuningTable::kVersion, memberOf("entries", table.entries),
      table.calibrations.empty() ? "" : memberOf("calibrations", table.calibrations));
}

}  // namespace wgemm

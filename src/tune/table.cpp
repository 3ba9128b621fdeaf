#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

#include "json/forms.h"
#include "support/fail.h"

namespace wgemm {
namespace {

constexpr std::size_t kMaxTableBytes = 1 << 24;

auto keyFields(const TuningEntry& entry) {
  return std::tie(entry.adapter, entry.implementation, entry.features, entry.kind, entry.sizes);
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

void TuningTable::merge(const TuningTable& newer) {
  if (&newer == this) return;
  for (const TuningEntry& entry : newer.entries) {
    std::erase_if(entries, [&](const auto& old) { return keyFields(old) == keyFields(entry); });
    entries.push_back(entry);
  }
}

// An entry to a line, so that people can read it and version control can merge it.
std::string toJson(const TuningTable& table) {
  std::string text = fmt::format("{{\n  \"version\": {},\n  \"entries\": [", TuningTable::kVersion);
  for (const TuningEntry& entry : table.entries) {
    text += &entry == table.entries.data() ? "\n    " : ",\n    ";
    text += nlohmann::json(entry).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  return text + "\n  ]\n}\n";
}

}  // namespace wgemm

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

#include "json/forms.h"
#include "support/fail.h"
#include "tune/key.h"

namespace wgemm {
namespace {

constexpr std::size_t kMaxTableBytes = 1 << 24;

auto keyFields(const TuningEntry& entry) {
  return std::tie(entry.adapter, entry.implementation, entry.features, entry.kind, entry.sizes);
}

auto keyFields(const Calibration& calibration) {
  return std::tie(calibration.adapter, calibration.implementation);
}

bool isWorthKeeping(const TuningEntry& /*entry*/) { return true; }

/// A calibration that found nothing must not replace one that did.
bool isWorthKeeping(const Calibration& calibration) { return hasFigures(calibration); }

template <class Item>
void mergeByKey(std::vector<Item>& items, const std::vector<Item>& newer) {
  for (const Item& item : newer) {
    if (!isWorthKeeping(item)) continue;
    std::erase_if(items, [&](const Item& old) { return keyFields(old) == keyFields(item); });
    items.push_back(item);
  }
}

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

void TuningTable::merge(const TuningTable& newer) {
  if (&newer == this) return;
  mergeByKey(entries, newer.entries);
  mergeByKey(calibrations, newer.calibrations);
}

std::string toJson(const TuningTable& table) {
  // wgemm 0.1 refuses a field that it does not know, so an empty list is left out.
  return fmt::format(
      "{{\n  \"version\": {}{}{}\n}}\n", TuningTable::kVersion, memberOf("entries", table.entries),
      table.calibrations.empty() ? "" : memberOf("calibrations", table.calibrations));
}

}  // namespace wgemm

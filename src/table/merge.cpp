#include <set>

#include "support/fail.h"
#include "table/key.h"

namespace wgemm {
namespace {

std::string keyText(const TuningEntry& entry) {
  return fmt::format("{:?}{:?}{:?}{:?}{}", entry.adapter, entry.implementation, entry.features,
                     entry.kind, fmt::join(entry.sizes, " "));
}

std::string keyText(const Calibration& calibration) {
  return fmt::format("{:?}{:?}", calibration.adapter, calibration.implementation);
}

bool isWorthKeeping(const TuningEntry& /*entry*/) { return true; }

/// A calibration that found nothing must not replace one that did.
bool isWorthKeeping(const Calibration& calibration) { return hasFigures(calibration); }

template <class Item>
void mergeByKey(std::vector<Item>& items, const std::vector<Item>& newer) {
  // Of those with one key, the last stays.
  std::set<std::string> keys;
  std::vector<bool> stays(newer.size());
  for (std::size_t i = newer.size(); i-- > 0;)
    stays[i] = isWorthKeeping(newer[i]) && keys.insert(keyText(newer[i])).second;
  std::erase_if(items, [&](const Item& old) { return keys.contains(keyText(old)); });
  for (std::size_t i = 0; i < newer.size(); ++i) {
    if (stays[i]) items.push_back(newer[i]);
  }
}

}  // namespace

void TuningTable::merge(const TuningTable& newer) {
  if (&newer == this) return;
  mergeByKey(entries, newer.entries);
  mergeByKey(calibrations, newer.calibrations);
}

}  // namespace wgemm

#include <algorithm>
#include <tuple>

#include "table/key.h"

namespace wgemm {
namespace {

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

}  // namespace

void TuningTable::merge(const TuningTable& newer) {
  if (&newer == this) return;
  mergeByKey(entries, newer.entries);
  mergeByKey(calibrations, newer.calibrations);
}

}  // namespace wgemm

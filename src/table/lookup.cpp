#include "table/lookup.h"

#include <algorithm>

#include "support/fail.h"
#include "table/gpu_name.h"
#include "table/key.h"

namespace wgemm {
namespace {

/// How a key differs from the one that is wanted. The least sum is the nearest.
constexpr int kOtherAdapter = 1, kShipped = 2, kOtherImplementation = 4, kOtherFeatures = 8,
              kOtherName = 16, kWithoutF16Sums = 32;

/// Each difference, with a space before it.
std::string describeDevice(const auto& found, const auto& key) {
  std::string text;
  if (found.adapter != key.adapter) text += " on " + found.adapter;
  if (found.implementation != key.implementation) {
    text += " under " +
            (found.implementation.empty() ? "an unknown implementation" : found.implementation);
  }
  return text;
}

}  // namespace

std::vector<FoundEntry> entriesFor(const TuningTable& table, const TuningTable* shipped,
                                   const LoopNest& largest, const TuningKinds& kinds,
                                   const Target& target) {
  const TuningEntry key = keyOf(kinds.own, {}, target.caps);
  const std::string_view otherName = otherNameIn(table, target.caps);

  std::vector<FoundEntry> found;
  std::vector<int> distances;
  const auto consider = [&](const TuningEntry& entry, bool isShipped) {
    if ((entry.kind != key.kind && entry.kind != kinds.withoutF16Sums) || !canReach(largest, entry))
      return;
    const bool isOwn = entry.adapter == key.adapter;
    const bool isRenamed = !isShipped && !otherName.empty() && entry.adapter == otherName;
    int distance = (entry.implementation != key.implementation ? kOtherImplementation : 0) +
                   (entry.features != key.features ? kOtherFeatures : 0);
    if (distance != 0 && (isShipped || (!isOwn && !isRenamed))) return;
    if (!isOwn) {
      const bool isRelative = target.profile.sharesTuning &&
                              profileOf({.description = entry.adapter}).name == target.profile.name;
      if (!isRelative && !isRenamed) return;
      distance += isRelative ? kOtherAdapter : kOtherName;
    }
    distance += (isShipped ? kShipped : 0) + (entry.kind != key.kind ? kWithoutF16Sums : 0);

    std::string borrowed = describeDevice(entry, key);
    if (entry.features != key.features) borrowed += " with " + entry.features;
    if (entry.kind != key.kind) borrowed += " without f16Sums";
    const auto place = std::ranges::upper_bound(distances, distance);
    found.insert(found.begin() + (place - distances.begin()),
                 {&entry, borrowed.erase(0, 1), isShipped});
    distances.insert(place, distance);
  };
  for (const TuningEntry& entry : table.entries) consider(entry, false);
  if (shipped != nullptr) {
    for (const TuningEntry& entry : shipped->entries) consider(entry, true);
  }
  return found;
}

const Calibration* calibrationFor(const TuningTable& table, const DeviceCaps& caps) {
  if (table.calibrations.empty()) return nullptr;
  const Calibration key = calibrationKeyOf(caps);
  const std::string_view otherName = otherNameIn(table, caps);
  const Calibration* nearest = nullptr;
  int least = 0;
  for (const Calibration& calibration : table.calibrations) {
    const bool isOwn = calibration.adapter == key.adapter;
    if (!isOwn && (otherName.empty() || calibration.adapter != otherName)) continue;
    // A program may have filled the table in itself.
    if (const std::string flaw = flawOf(calibration); !flaw.empty())
      failInvalid("the tuning table's calibration of {}: {}", calibration.adapter, flaw);
    const int distance =
        (isOwn ? 0 : kOtherName) +
        (calibration.implementation != key.implementation ? kOtherImplementation : 0);
    if (!hasFigures(calibration) || (nearest != nullptr && distance >= least)) continue;
    nearest = &calibration;
    least = distance;
  }
  return nearest;
}

std::string howBorrowed(const Calibration& calibration, const DeviceCaps& caps) {
  return describeDevice(calibration, calibrationKeyOf(caps)).erase(0, 1);
}

}  // namespace wgemm

// Finds what tuning tables hold for a device: its own entries, and those that it may borrow.
#pragma once

#include "device/target.h"
#include "problem/loop_nest.h"

namespace wgemm {

/// What is allowed need not be used, so a problem with `f16Sums` also takes entries without it.
struct TuningKinds {
  std::string own, withoutF16Sums;
};

struct FoundEntry {
  const TuningEntry* entry = nullptr;
  /// How its key differs from the problem's, as "on nvidia under dawn". Empty if it does not.
  std::string borrowed{};
  bool isShipped = false;
};

/// Returns the entries for any size that `largest` can take, the nearest to its key first. The
/// shipped table, which may be null, was made elsewhere, so fewer of its entries may be borrowed.
std::vector<FoundEntry> entriesFor(const TuningTable& table, const TuningTable* shipped,
                                   const LoopNest& largest, const TuningKinds& kinds,
                                   const Target& target);

/// Returns the device's own calibration, or else one of the same GPU. Throws if it has a flaw.
const Calibration* calibrationFor(const TuningTable& table, const DeviceCaps& caps);

/// Returns text like that of `FoundEntry::borrowed`.
std::string howBorrowed(const Calibration& calibration, const DeviceCaps& caps);

}  // namespace wgemm

// Finds what tuning tables hold for a device: its own entries, and those that it may borrow.
#pragma once

#include "kernels/kernel.h"

namespace wgemm {

struct FoundEntry {
  const TuningEntry* entry = nullptr;
  /// How its key differs from the problem's, as "on nvidia under dawn". Empty if it does not.
  std::string borrowed{};
};

/// The entries for any size that `largest` can take, the nearest to its key first. The shipped
/// table, which may be null, was not made on this machine, and so lends less than the user's.
std::vector<FoundEntry> entriesFor(const TuningTable& table, const TuningTable* shipped,
                                   const Product& largest, const Target& target);

/// The device's own calibration, or else one of the same GPU, or null. Throws if it has a flaw.
const Calibration* calibrationFor(const TuningTable& table, const DeviceCaps& caps);

/// As `FoundEntry::borrowed`.
std::string howBorrowed(const Calibration& calibration, const DeviceCaps& caps);

}  // namespace wgemm

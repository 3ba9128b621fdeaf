// What a tuning table is keyed on, and which of its entries bear on a problem.
#pragma once

#include "kernels/kernel.h"

namespace wgemm {

/// Each size, rounded up to the next of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on. Up, because a
/// kernel whose tiles just fill the GPU at one size does worst at the next.
Extents bucketOf(const Extents& extents);
Extents bucketOf(const TuningEntry& entry);

/// An entry with only its key filled in, for a product in its plain form.
TuningEntry keyOf(const Product& plain, const Extents& extents, const DeviceCaps& caps);

/// The entries for this device and for any size that `largest` can take. Those of earlier tables
/// come first, and within a table the device's own come before those of its architecture.
std::vector<const TuningEntry*> entriesFor(std::initializer_list<const TuningTable*> tables,
                                           const Product& largest, const Target& target);

/// A calibration with only its key filled in.
Calibration calibrationKeyOf(const DeviceCaps& caps);

/// The first figure that no GPU could have, as "spread is 0.5; expected ...". Empty if none.
std::string flawOf(const Calibration& calibration);

/// The table's calibration of this device, or null. Throws if it has a flaw.
const Calibration* calibrationFor(const TuningTable& table, const DeviceCaps& caps);

/// The table in the folder `tuning`.
const TuningTable& shippedTuning();

}  // namespace wgemm

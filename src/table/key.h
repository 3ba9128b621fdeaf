// What a tuning table is keyed on.
#pragma once

#include <string>

#include "problem/loop_nest.h"
#include "wgemm/device.h"
#include "wgemm/tuning.h"

namespace wgemm {

/// Spells the adapter's name as Dawn for Node does, so that all runtimes agree.
std::string adapterOf(const DeviceCaps& caps);

/// Rounds each size up to the next of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on. It rounds up because
/// of wave quantization: a kernel whose tiles just fill the GPU at one size does worst at the next.
ProblemShape bucketOf(const ProblemShape& extents);
ProblemShape bucketOf(const TuningEntry& entry);

/// Returns an entry with only its key filled in. `kind` is the operation's own part of the key.
TuningEntry keyOf(std::string kind, const ProblemShape& extents, const DeviceCaps& caps);

/// Whether some size that `largest` can take falls in the entry's bucket.
bool canReach(const LoopNest& largest, const TuningEntry& entry);

/// Takes from `caps` what an entry's `features` lack, and returns whether that is anything.
bool keepToFeatures(DeviceCaps& caps, std::string_view features);

/// Returns a warning for each entry whose `features` no device could have. Release 0.1 accepted
/// them, so they are no error. js/src/tuning.ts has its twin.
std::vector<std::string> misspeltFeatures(const TuningTable& table, std::string_view name);

/// Returns a calibration with only its key filled in.
Calibration calibrationKeyOf(const DeviceCaps& caps);

/// Names the first figure that no GPU could have, as in "spread is 0.5; expected ...", if any.
std::string flawOf(const Calibration& calibration);

/// A calibration has no figures if every probe was too noisy.
bool hasFigures(const Calibration& calibration);

/// Returns the table in the folder `tuning`.
const TuningTable& shippedTuning();

}  // namespace wgemm

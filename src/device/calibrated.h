// Narrows a profile's range of GPUs by what the device offers, and by what calibration measured.
#pragma once

#include "device/profile.h"
#include "wgemm/tuning.h"

namespace wgemm {

/// Without the GPUs that could not offer what `caps` does, unless none could.
Profile withinCaps(Profile profile, const DeviceCaps& caps);

/// Each figure of each GPU moves only as far as it must to lie within the measurement's spread. So
/// a precise measurement replaces it, and a noisy one leaves the range much as it was.
Profile calibrated(Profile profile, const Calibration& calibration);

}  // namespace wgemm

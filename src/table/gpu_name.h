// One GPU has two names in a table: its own, and the vendor and architecture that a browser shows.
#pragma once

#include "wgemm/device.h"
#include "wgemm/tuning.h"

namespace wgemm {

/// The `adapter` under which the table has this device from the other side of a browser. Empty if
/// there is none, or if either name could also stand for another GPU of the table.
std::string_view otherNameIn(const TuningTable& table, const DeviceCaps& caps);

}  // namespace wgemm

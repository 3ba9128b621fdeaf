// An adapter's names, spelt alike whichever implementation reports them.
#pragma once

#include "runtime/handle.h"

namespace wgemm::gpu {

/// Fills in the vendor, the architecture, the description and the backend, in Chrome's words.
void readNames(const WGPUAdapterInfo& info, DeviceCaps& caps);

}  // namespace wgemm::gpu

// Lays out the scratch buffer. Nothing else decides where a temporary lies.
#pragma once

#include "kernels/pass.h"

namespace wgemm {

/// Gives each temporary the room that the passes write, in the order of their first writes, and
/// moves its views there. Returns the bytes that they take from `scratchOffset` on.
std::int64_t layOutTemporaries(Passes& passes, std::int64_t scratchOffset);

}  // namespace wgemm

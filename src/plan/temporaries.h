// Lays out the scratch buffer. Nothing else decides where a temporary lies.
#pragma once

#include "kernels/pass.h"

namespace wgemm {

struct Temporary {
  std::string_view name;
  std::int64_t offset = 0, bytes = 0;
};

/// Gives each temporary the room that the passes write, in the order of their first writes.
std::vector<Temporary> temporariesOf(const Passes& passes);

/// Moves the passes' views to their temporaries, and returns the bytes that those take from
/// `scratchOffset` on. With `reserved`, the layout of the largest size, each begins as it does
/// there.
std::int64_t layOutTemporaries(Passes& passes, std::int64_t scratchOffset,
                               std::span<const Temporary> reserved = {});

}  // namespace wgemm

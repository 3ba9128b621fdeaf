// Turns a tuning table's entries into candidates.
#pragma once

#include "plan/candidates.h"
#include "table/lookup.h"

namespace wgemm {

/// Adds a candidate for each entry, unless an earlier one applies to its bucket. An entry becomes a
/// refusal if its kernel no longer exists or applies, or if it was tuned on a device that could not
/// run the cost model's choice.
void addTuned(std::span<const FoundEntry> entries, const Forms& forms, const Target& target,
              std::vector<Candidate>& candidates);

}  // namespace wgemm

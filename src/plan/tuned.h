// Turns the entries of tuning tables into candidates.
#pragma once

#include "plan/candidates.h"

namespace wgemm {

/// Adds a candidate for each bucket of sizes that has an entry in `table` or in `shipped`, which
/// may be null. An entry is added as rejected if its kernel no longer exists or applies, or if it
/// was tuned on a device that could not run the cost model's choice.
void addTuned(const TuningTable& table, const TuningTable* shipped, const Operation& operation,
              const MappedNests& largest, const Target& target, std::vector<Candidate>& candidates);

}  // namespace wgemm

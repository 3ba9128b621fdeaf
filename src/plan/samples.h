// A few sizes that stand for all that a problem can take.
#pragma once

#include "plan/candidates.h"

namespace wgemm {

/// The largest comes first, and each bucket that is tuned has at least one.
std::vector<ProblemShape> samplesOf(LoopNest nest, const std::vector<Candidate>& candidates);

}  // namespace wgemm

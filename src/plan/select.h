// Chooses the few routes that together serve all sizes of a problem well.
#pragma once

#include "plan/route.h"

namespace wgemm {

/// Each candidate that applies, with and without a split of k.
std::vector<Variant> variantsOf(const std::vector<Candidate>& candidates);

/// Adds the routes' shaders to `shaders`. Throws if there is no route.
std::vector<Route> selectRoutes(const std::vector<Candidate>& candidates, const Forms& largest,
                                const Target& target, ShaderSet& shaders);

}  // namespace wgemm

// Chooses the few routes that together serve all sizes of a problem well.
#pragma once

#include "plan/route.h"

namespace wgemm {

/// The extents in `form` of the problem whose plain form has the extents `sample`.
ProblemShape inForm(ProblemShape sample, Form form, const Forms& largest);

/// Adds the routes' shaders to `shaders`. Throws if there is no route.
std::vector<Route> selectRoutes(const std::vector<Candidate>& candidates, const Forms& largest,
                                const Target& target, ShaderSet& shaders);

}  // namespace wgemm

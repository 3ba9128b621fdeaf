// The ways in which attention's kernels see its loop nest.
#pragma once

#include "attention/nest/attributes.h"
#include "attention/nest/operands.h"
#include "kernels/loader.h"
#include "problem/mapping.h"

namespace wgemm {

/// The rows of a tile are queries of one head. It is the canonical mapping.
extern const Mapping kQueriesAlongM;
/// The rows of a tile are the heads of a group at one query, so they share each key that is read.
extern const Mapping kHeadsAlongM;

/// Returns Q times K transposed, as the product of an a and a b.
LoopNest scoreProduct(const LoopNest& nest);

/// Returns a loader of Q, K or V whose runs of at least `leastRun` lie along the head.
Loader headLoader(const LoopNest& nest, Operand operand, int leastRun);

}  // namespace wgemm

// What the planner, the tuner and the runtimes ask of a problem, whichever operation it is of.
#pragma once

#include "gemm/unused_settings.h"
#include "plan/operation.h"

namespace wgemm {

/// Throws unless each of the problem's fields is valid by itself. The device and the failures only
/// decide what its permissions add to packed weights and to tuning keys.
std::shared_ptr<const Operation> operationOf(const AnyProblem& problem, const DeviceCaps& caps = {},
                                             const std::vector<Failure>& failures = {});

/// It checks nothing, and points into `problem`.
Declaration declarationOf(const AnyProblem& problem);

/// Returns null for attention.
const Epilogue* epilogueIn(const AnyProblem& problem);

/// Lists the settings that the problem does not read, whether or not the caller has set them.
std::vector<UnusedSetting> unusedSettings(const AnyProblem& problem);

}  // namespace wgemm

// The problem behind the one-call helpers of both runtimes.
#pragma once

#include <string>
#include <vector>

#include "wgemm/host.h"

namespace wgemm {

/// `settings` with its tensors' types and shapes taken from the operands, all fixed. Scales make it
/// quantized. The operands' data is not looked at.
Problem describeOperands(const Problem& settings, const Operands<HostTensor>& operands);

/// Warnings about what `settings` says of its tensors and `describeOperands` does not keep.
std::vector<std::string> droppedSettings(const Problem& settings,
                                         const Operands<HostTensor>& operands);

/// Checks the problem, and lets M and the batch vary, so that calls which differ only in them give
/// equal problems.
Problem withVaryingRows(Problem problem);

}  // namespace wgemm

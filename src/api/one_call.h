// The problem behind the one-call helpers of both runtimes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wgemm/host.h"

namespace wgemm {

/// `settings` with its tensors' types and shapes taken from the operands, all fixed. Scales make it
/// quantized. The operands' data is not looked at.
AnyProblem describeOperands(const AnyProblem& settings, const Operands<HostTensor>& operands);

/// Warnings about what `settings` says of its tensors and `describeOperands` does not keep.
std::vector<std::string> droppedSettings(const AnyProblem& settings,
                                         const Operands<HostTensor>& operands);

/// Gives such a problem a `rowsPerBuffer`, if its b is over `maxBufferSize` and can be in parts.
AnyProblem withPartsThatFit(AnyProblem problem, std::int64_t maxBufferSize);

/// Checks the problem, and lets the batch and M, or the lengths of sequences, vary. Calls which
/// differ only in them then give equal problems.
AnyProblem withVaryingRows(AnyProblem problem);

/// Lets K and N of such a problem vary too, where they can.
std::optional<AnyProblem> withVaryingShape(AnyProblem problem);

/// That problem serves a call unless its K and N deserve shaders of their own: the first few that a
/// context meets do, and any that keep coming back. js/src/call_history.ts has the same numbers.
inline constexpr int kFirstShapes = 3;
inline constexpr int kCallsToRecur = 4;
/// Of that problem. With two for each of the first shapes, they make a dozen.
inline constexpr int kSharedShaders = 6;

}  // namespace wgemm

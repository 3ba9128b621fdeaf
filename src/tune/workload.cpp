#include "tune/workload.h"

#include <algorithm>

#include "api/operations.h"
#include "plan/omitted_sizes.h"
#include "support/fail.h"

namespace wgemm {
namespace {

constexpr std::int64_t kMostCopies = 1024;

/// A model's weights are read once for each token, and so never from the cache. Small ones would
/// take too many copies to keep out of it, and count for little.
std::int64_t copiesOfWeights(std::int64_t bytes) {
  constexpr std::int64_t kPastAnyCache = 128 << 20;
  if (bytes < kPastAnyCache / 128) return 1;
  return std::min<std::int64_t>(ceilDiv(kPastAnyCache, bytes), 32);
}

}  // namespace

Operands<Placement> Workload::sizes() const {
  Operands<Placement> placements;
  for (const Slot slot : kTensorSlots) {
    const std::optional<RandomOperand>& operand = operands[slot];
    if (operand) placements[slot] = {.shape = operand->shape, .strides = operand->strides};
  }
  return placements;
}

AnyProblem standInFor(AnyProblem problem) {
  std::ignore = operationOf(problem);
  const Operands<const Tensor*> inputs = declarationOf(problem).inputs;
  for (const Slot slot : kTensorSlots) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): they point into our own copy.
    if (inputs[slot] != nullptr) const_cast<Tensor*>(inputs[slot])->sharesOutputBuffer = false;
  }
  return problem;
}

void checkSeconds(double seconds) {
  constexpr double kDay = 86400;
  if (seconds >= 0 && seconds <= kDay) return;
  failInvalid("seconds is {}; expected 0 to {}", seconds, kDay);
}

Workload workloadOf(const AnyProblem& problem, const Operands<Placement>& sizes,
                    const Limits& limits, std::int64_t copies) {
  if (copies < 0 || copies > kMostCopies) {
    failInvalid("copies is {}; expected 0 to {}", copies, kMostCopies);
  }
  Workload workload{.problem = standInFor(problem), .operands = {}};
  const std::shared_ptr<const Operation> operation = operationOf(workload.problem);
  const Lowered lowered = lowerAtLargestValid(*operation, sizes, limits);
  workload.flops = operation->flops(lowered.nest);
  for (const Slot slot : kTensorSlots) {
    const StoredTensor& stored = lowered.stored[slot];
    if (!stored.present) continue;
    workload.operands[slot] = {stored.dtype, valuesOf(stored.shape), valuesOf(stored.strides),
                               roundUp(stored.bytes(), 4)};
    workload.bytes += static_cast<double>(stored.bytes());
  }
  for (const auto& [begin, end] : lowered.stored.b.parts()) workload.parts.push_back({begin, end});
  workload.hasLength = lowered.stored.length.present;
  const auto* matmul = std::get_if<Matmul>(&workload.problem);
  const bool hasBlocks = matmul != nullptr && matmul->blockFormat;
  if (hasBlocks) workload.operands.b.value().blockFormat = matmul->blockFormat;
  const bool isWeights = lowered.packing || lowered.stored.scales.present || hasBlocks;
  const std::int64_t suitable = isWeights ? copiesOfWeights(lowered.stored.b.bytes()) : 1;
  workload.copies = copies != 0 ? copies : suitable;
  return workload;
}

}  // namespace wgemm

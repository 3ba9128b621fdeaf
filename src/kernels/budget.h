// Keeps kernels within the registers and the workgroup memory of GPUs that have few. The counts and
// the profiles' budgets come from compiling for those GPUs: see docs/vendors.md.
#pragma once

#include "kernels/kernel.h"
#include "kernels/loader.h"

namespace wgemm {

/// Besides operands and accumulators, every kernel keeps positions, counters and temporaries.
inline constexpr int kBaseRegisters = 14;

/// Counts the registers that a loader keeps for one position along m or n.
int cursorRegisters(const LoopNest& nest, Operand operand, const Loader& loader);
/// Counts the registers that a run takes between its fetch and its use.
int runRegisters(const LoopNest& nest, Operand operand, const Loader& loader);

/// Returns the subgroup size that gives a thread the most registers, or 0 if pinning would not
/// help.
int narrowSubgroupSize(const Target& target);
/// Returns `narrowSubgroupSize` if the kernel needs its registers and can be pinned, or else 0.
int pinnedSubgroupSize(const Kernel& kernel, const LoopNest& nest, const Target& target);

/// Says why the profile advises against the kernel, or is empty.
std::string budgetExcess(const Kernel& kernel, const LoopNest& nest, const Target& target);

}  // namespace wgemm

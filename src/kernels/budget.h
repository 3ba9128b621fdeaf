// Keeps kernels within the registers and the workgroup memory of GPUs that have few. The counts and
// the profiles' budgets come from compiling for those GPUs: see docs/vendors.md.
#pragma once

#include "kernels/kernel.h"
#include "kernels/loader.h"

namespace wgemm {

/// What every kernel keeps besides its operands and sums: positions, counters and temporaries.
inline constexpr int kBaseRegisters = 14;

/// What a loader keeps for one position along m or n.
int cursorRegisters(const LoopNest& nest, Operand operand, const Loader& loader);
/// What a run takes between its fetch and its use.
int runRegisters(const LoopNest& nest, Operand operand, const Loader& loader);

/// The subgroup size that gives a thread the most registers, or 0 if none can be had that helps.
int narrowSubgroupSize(const Target& target);
/// `narrowSubgroupSize` if the kernel needs its registers and can be pinned to it, and else 0.
int pinnedSubgroupSize(const Kernel& kernel, const LoopNest& nest, const Target& target);

/// Why the profile advises against the kernel, or empty.
std::string budgetExcess(const Kernel& kernel, const LoopNest& nest, const Target& target);

}  // namespace wgemm

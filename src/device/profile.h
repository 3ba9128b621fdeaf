// What a device's name tells of it. docs/selection.md says how the planner uses that.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "device/gpu_model.h"
#include "wgemm/device.h"

namespace wgemm {

struct Profile {
  /// The longest range.
  static constexpr std::size_t kMaxGpus = 5;
  static constexpr int kNoBudget = std::numeric_limits<int>::max();

  /// The middle of the range, for work that needs only a rough size.
  [[nodiscard]] const GpuModel& typicalGpu() const { return gpus[(gpus.size() - 1) / 2]; }

  std::string_view name;
  /// The range of GPUs that the device may be, from the slowest to the fastest.
  std::vector<GpuModel> gpus;
  /// Its GPUs are so alike that a kernel tuned on one suits the others.
  bool sharesTuning = false;
  bool unrollsK = false;             ///< Long straight code helps more than it hurts.
  bool unpacksSubnormals = false;    ///< `unpack2x16float` is known not to flush them.
  bool zeroesFromOneThread = false;  ///< A workgroup's memory, as it starts.

  // A kernel past these is taken only if it is forced or tuned, or if no other applies.
  int registerBudget = kNoBudget;  ///< As `Kernel::liveRegisters` counts them.
  /// If not 0, the budget with the smallest subgroups, which are pinned for kernels that need it.
  int narrowRegisterBudget = 0;
  int workgroupBytesBudget = kNoBudget;  ///< For each thread of the workgroup.
  /// Its compilers keep a loop's temporaries beside the values that they will replace.
  bool keepsTemporaries = false;
  /// `dot4I8Packed` unpacks its operands, into four times the registers.
  bool emulatesDotProducts = false;
  // Its compilers run out of registers if they can unroll these loops.
  bool rollsTileLoop = false;    ///< The tiled family's, over a tile's k.
  bool rollsFilterLoop = false;  ///< The depthwise family's, over a filter's rows.

  /// The work in one dispatch, which must end well before the slowest GPU's watchdog bites.
  std::int64_t dispatchFlops = std::int64_t{1} << 35;
  /// If not 0, the only subgroup size at which the matrices that the driver offers do work.
  int matrixSubgroupSize = 0;
};

const Profile& profileOf(const DeviceCaps& caps);

}  // namespace wgemm

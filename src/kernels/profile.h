// Rough figures for a vendor's GPUs. They steer the cost model; no result depends on them.
#pragma once

#include <cstdint>
#include <string_view>

#include "wgemm/device.h"

namespace wgemm {

/// The defaults describe a modest integrated GPU, which is what an unknown device is taken for.
struct Profile {
  [[nodiscard]] double flopsPerSecond() const { return 2 * units * lanes * cyclesPerSecond; }

  /// Words of which one must occur in the device's vendor, architecture or description.
  std::string_view keywords = "";
  /// Its GPUs are so alike that a kernel tuned on one suits the others.
  bool sharesTuning = false;

  int units = 12;  ///< Multiprocessors, compute units or cores.
  double cyclesPerSecond = 1.2e9;
  double memoryBytesPerSecond = 80e9;
  double launchSeconds = 8e-6;

  // For one unit and one cycle.
  double lanes = 128;
  double matrixMultiplies = 128;
  double workgroupBytes = 64;
  double cacheBytes = 48;

  // What one unit can hold.
  int threads = 1024;
  int registers = 32768;
  int workgroupStorage = 65536;

  int threadRegisters = 96;  ///< Beyond these a thread spills.
  int latencyCycles = 700;
  bool unrollsK = false;  ///< Long straight code helps more than it hurts.
  std::int64_t dispatchFlops = std::int64_t{1} << 35;
  /// If not 0, the only subgroup size at which the matrices that the driver offers do work.
  int matrixSubgroupSize = 0;
};

const Profile& profileOf(const DeviceCaps& caps);

}  // namespace wgemm

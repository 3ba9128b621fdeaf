#include "device/calibrated.h"

#include <algorithm>
#include <cmath>

namespace wgemm {
namespace {

/// A GPU that is this many times faster or slower is likely to be of another design.
constexpr double kOtherDesign = 2.5;
/// Far below any watchdog.
constexpr double kDispatchSeconds = 0.016;
/// GPUs with this many registers a thread have room for the reads that unrolled code hoists.
constexpr int kRegistersToUnroll = 192;

void dropUnlike(std::vector<GpuModel>& gpus, const Calibration& calibration, double spread) {
  const auto distance = [&](const GpuModel& gpu) {
    double ratio = 1;
    if (calibration.flopsPerSecond > 0) {
      ratio = gpu.flopsPerSecond() / calibration.flopsPerSecond;
    } else if (calibration.computeUnits > 0) {
      ratio = static_cast<double>(gpu.units) / calibration.computeUnits;
    }
    return std::max(ratio, 1 / ratio);
  };
  const double nearest = distance(std::ranges::min(gpus, {}, distance));
  std::erase_if(gpus, [&](const GpuModel& gpu) {
    return distance(gpu) > std::max(nearest, kOtherDesign * spread);
  });
}

}  // namespace

Profile withinCaps(Profile profile, const DeviceCaps& caps) {
  int matrixRows = 0;
  if (caps.subgroupMatrix && caps.matrixConfigs) {
    for (const MatrixConfig& config : *caps.matrixConfigs)
      matrixRows = std::max(matrixRows, config.m);
  }
  const auto offersLess = [&](const GpuModel& gpu) {
    return gpu.unit.workgroupStorage < caps.limits.maxComputeWorkgroupStorageSize ||
           gpu.unit.mostMatrixRows < matrixRows;
  };
  if (!std::ranges::all_of(profile.gpus, offersLess)) std::erase_if(profile.gpus, offersLess);
  return profile;
}

Profile calibrated(Profile profile, const Calibration& calibration) {
  const double spread = std::max(calibration.spread, 1.0);
  const auto within = [&](double figure, double measured) {
    return measured > 0 ? std::clamp(figure, measured / spread, measured * spread) : figure;
  };
  dropUnlike(profile.gpus, calibration, spread);
  for (GpuModel& gpu : profile.gpus) {
    ComputeUnit& unit = gpu.unit;
    const double flops = within(gpu.flopsPerSecond(), calibration.flopsPerSecond);
    const double units = calibration.computeUnits > 0 ? within(gpu.units, calibration.computeUnits)
                                                      : gpu.units * flops / gpu.flopsPerSecond();
    gpu.units = std::max(static_cast<int>(std::lround(units)), 1);
    if (calibration.flopsPerSecond > 0) gpu.cyclesPerSecond *= flops / gpu.flopsPerSecond();
    const double flopsPerMultiply = 2 * gpu.units * gpu.cyclesPerSecond;
    unit.matrixMultiplies =
        within(unit.matrixMultiplies, calibration.matrixFlopsPerSecond / flopsPerMultiply);
    gpu.memoryBytesPerSecond = within(gpu.memoryBytesPerSecond, calibration.bytesPerSecond);
    gpu.launchSeconds = within(gpu.launchSeconds, calibration.launchSeconds);
    unit.workgroupStorage =
        static_cast<int>(within(unit.workgroupStorage, calibration.workgroupBytesPerUnit));
    unit.threadRegisters =
        static_cast<int>(within(unit.threadRegisters, calibration.registersPerThread));
  }
  // A register budget holds for the loops that its profile has.
  if (profile.registerBudget == Profile::kNoBudget) {
    profile.unrollsK = profile.unrollsK || calibration.registersPerThread >= kRegistersToUnroll;
  }
  profile.dispatchFlops =
      std::max(profile.dispatchFlops,
               static_cast<std::int64_t>(calibration.flopsPerSecond / spread * kDispatchSeconds));
  return profile;
}

}  // namespace wgemm

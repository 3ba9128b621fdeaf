#include "device/target.h"

#include <algorithm>

#include "device/calibrated.h"
#include "device/platform.h"
#include "support/arithmetic.h"
#include "support/fail.h"

namespace wgemm {

Target::Target(DeviceCaps deviceCaps, std::vector<Failure> known, const Calibration* calibration)
    : caps(std::move(deviceCaps)), profile(profileOf(caps)), failures(std::move(known)) {
  profile = withinCaps(std::move(profile), caps);
  if (calibration != nullptr) profile = calibrated(std::move(profile), *calibration);
  profile = onPlatform(std::move(profile), caps);
}

const Failure* Target::failure(std::string_view needs) const {
  const auto found = std::ranges::find(failures, needs, &Failure::needs);
  return found == failures.end() ? nullptr : &*found;
}

std::int64_t bindingLimit(const Limits& limits) {
  return roundDown(std::min({limits.maxStorageBufferBindingSize, limits.maxBufferSize,
                             (std::int64_t{1} << 31) - 1024}),
                   4);
}

std::int64_t bindingAlignment(const Limits& limits) {
  return std::max<std::int64_t>(limits.minStorageBufferOffsetAlignment, 16);
}

void checkCaps(const DeviceCaps& caps) {
  const Limits& limits = caps.limits;
  const auto within = [](std::int64_t value, std::int64_t least) {
    return value >= least && value < kSaturated;
  };
  const auto aligns = [](std::int64_t value) {
    return isPowerOfTwo(value) && value >= 4 && value <= 256;
  };
  if (!within(limits.maxBufferSize, 1024) || !within(limits.maxStorageBufferBindingSize, 1024) ||
      !within(limits.maxComputeWorkgroupsPerDimension, 1) ||
      limits.maxComputeInvocationsPerWorkgroup < 128 || limits.maxComputeWorkgroupSizeX < 128 ||
      !aligns(limits.minStorageBufferOffsetAlignment) ||
      !aligns(limits.minUniformBufferOffsetAlignment)) {
    failInvalid("caps.limits are not those of a WebGPU device; expected its defaults or better");
  }
  if (caps.subgroups &&
      (!isPowerOfTwo(caps.subgroupMinSize) || !isPowerOfTwo(caps.subgroupMaxSize) ||
       caps.subgroupMinSize > caps.subgroupMaxSize || caps.subgroupMaxSize > 128)) {
    failInvalid("caps has subgroups of {} to {}; expected powers of two up to 128",
                caps.subgroupMinSize, caps.subgroupMaxSize);
  }
  for (const MatrixConfig& config : caps.matrixConfigs.value_or(std::vector<MatrixConfig>{})) {
    if (std::min({config.m, config.n, config.k}) < 1 ||
        std::max({config.m, config.n, config.k}) > 1024) {
      failInvalid("caps has matrices of {}x{}x{}; expected sides from 1 to 1024", config.m,
                  config.n, config.k);
    }
  }
}

}  // namespace wgemm

#include "kernels/profile.h"

#include <array>

#include "support/text.h"

namespace wgemm {
namespace {

constexpr std::int64_t kDesktopFlops = std::int64_t{1} << 38;

// Only the first is measured. The others follow the makers' published figures for a middling
// model, and what other WebGPU libraries have found to suit them. The first match counts.
// clang-format off
constexpr std::array kProfiles{
    // Under Vulkan, all the workgroups on a unit share 48 KiB, and not the 228 that it has.
    Profile{.keywords = "HOPPER H100 H200", .sharesTuning = true, .units = 132,
            .cyclesPerSecond = 1.75e9,
            .memoryBytesPerSecond = 2900e9, .launchSeconds = 2.3e-6, .matrixMultiplies = 1280,
            .workgroupBytes = 128, .cacheBytes = 64, .threads = 2048, .registers = 65536,
            .workgroupStorage = 48 << 10, .threadRegisters = 255, .unrollsK = true,
            .dispatchFlops = kDesktopFlops * 4},
    // On a CPU, a large kernel takes longer to compile than it will ever save.
    Profile{.keywords = "SOFTWARE LLVMPIPE LAVAPIPE SWIFTSHADER WARP", .units = 4,
            .cyclesPerSecond = 3e9,
            .memoryBytesPerSecond = 20e9, .launchSeconds = 50e-6, .lanes = 4, .matrixMultiplies = 4,
            .workgroupBytes = 4, .cacheBytes = 4, .threads = 256, .threadRegisters = 44,
            .latencyCycles = 20, .matrixSubgroupSize = 8},
    Profile{.keywords = "NVIDIA", .units = 40, .cyclesPerSecond = 1.9e9,
            .memoryBytesPerSecond = 450e9, .launchSeconds = 3e-6, .matrixMultiplies = 256,
            .workgroupBytes = 128, .threads = 1536, .registers = 65536,
            .workgroupStorage = 96 << 10, .threadRegisters = 255, .unrollsK = true,
            .dispatchFlops = kDesktopFlops},
    Profile{.keywords = "AMD RADEON RADV", .units = 24, .cyclesPerSecond = 2.2e9,
            .memoryBytesPerSecond = 400e9, .launchSeconds = 4e-6, .matrixMultiplies = 512,
            .workgroupBytes = 128, .cacheBytes = 64, .threads = 2048, .registers = 131072,
            .workgroupStorage = 128 << 10, .threadRegisters = 160, .unrollsK = true,
            .dispatchFlops = kDesktopFlops / 2},
    Profile{.keywords = "APPLE", .units = 16, .cyclesPerSecond = 1.4e9,
            .memoryBytesPerSecond = 150e9, .matrixMultiplies = 160, .registers = 53248,
            .threadRegisters = 112, .dispatchFlops = kDesktopFlops / 2},
    Profile{.keywords = "INTEL", .units = 8, .cyclesPerSecond = 1.9e9,
            .memoryBytesPerSecond = 100e9, .matrixMultiplies = 1024, .workgroupBytes = 128,
            .registers = 65536, .workgroupStorage = 128 << 10},
    Profile{.keywords = "QUALCOMM ADRENO MALI ARM IMG-TEC POWERVR", .units = 6,
            .cyclesPerSecond = 0.8e9, .memoryBytesPerSecond = 50e9, .launchSeconds = 20e-6,
            .workgroupStorage = 32 << 10, .threadRegisters = 64,
            .dispatchFlops = std::int64_t{1} << 34},
};
// clang-format on

}  // namespace

const Profile& profileOf(const DeviceCaps& caps) {
  const std::string name =
      upperCase(caps.vendor + " " + caps.architecture + " " + caps.description);
  for (const Profile& profile : kProfiles) {
    for (std::string_view rest = profile.keywords; !rest.empty();) {
      if (name.find(takeUntil(rest, ' ')) != std::string::npos) return profile;
    }
  }
  static constexpr Profile kUnknown;
  return kUnknown;
}

}  // namespace wgemm

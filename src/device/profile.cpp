#include "device/profile.h"

#include <array>

#include "support/text.h"

namespace wgemm {
namespace {

// Only Hopper is measured. The others follow their makers' published figures.
// clang-format off

// Under Vulkan, all the workgroups on a unit share 48 KiB, and not the 228 that it has.
constexpr ComputeUnit kHopper{.dotProductCost = 2,
    .matrixMultiplies = 1280, .workgroupBytes = 128, .cacheBytes = 64,
    .threads = 2048, .registers = 65536, .workgroupStorage = 48 << 10, .threadRegisters = 255};
constexpr ComputeUnit kGeForce{.dotProductCost = 2,
    .matrixMultiplies = 256, .f16SumsSpeedup = 2, .workgroupBytes = 128,
    .threads = 1536, .registers = 65536, .workgroupStorage = 64 << 10, .threadRegisters = 255};
constexpr ComputeUnit kRdna{.dotProductCost = 2,
    .matrixMultiplies = 512, .workgroupBytes = 128, .cacheBytes = 64,
    .threads = 2048, .registers = 131072, .workgroupStorage = 128 << 10, .threadRegisters = 160};
// Apple's GPUs have no instruction for the dot product of bytes.
constexpr ComputeUnit kAppleCore{.dotProductCost = 12,
    .matrixMultiplies = 160, .registers = 53248,
    .threadRegisters = 112, .mostMatrixRows = 8};
constexpr ComputeUnit kXeCore{.dotProductCost = 2,
    .matrixMultiplies = 1024, .workgroupBytes = 128, .registers = 65536,
    .workgroupStorage = 128 << 10, .mostMatrixRows = 8};
constexpr ComputeUnit kPhoneCore{.workgroupStorage = 32 << 10, .threadRegisters = 64};
constexpr ComputeUnit kCpuCore{.lanes = 4, .matrixMultiplies = 4, .workgroupBytes = 4,
    .cacheBytes = 4, .threads = 256, .threadRegisters = 44, .latencyCycles = 20};

//                          unit       units  cycles/s bytes/s  launch  cache
constexpr GpuModel kH100   {kHopper,    132,  1.86e9,  3140e9,  2.1e-6, 50e6};
constexpr GpuModel kRtx3050{kGeForce,    16,  1.5e9,    170e9,  3e-6};
constexpr GpuModel kRtx4070{kGeForce,    46,  2.5e9,    450e9,  3e-6, 36e6};
constexpr GpuModel kRtx5090{kGeForce,   170,  2.4e9,   1600e9,  3e-6, 96e6};
constexpr GpuModel kRadeon680M{kRdna,     6,  2.2e9,     70e9,  4e-6};
constexpr GpuModel kRx6700 {kRdna,       20,  2.4e9,    350e9,  4e-6};
constexpr GpuModel kRx7900 {kRdna,       48,  2.5e9,    860e9,  4e-6};
constexpr GpuModel kA15    {kAppleCore,   5,  1.3e9,     30e9,  8e-6};
constexpr GpuModel kM1Pro  {kAppleCore,  16,  1.3e9,    180e9,  8e-6};
constexpr GpuModel kM2Ultra{kAppleCore,  76,  1.4e9,    720e9,  8e-6};
constexpr GpuModel kIrisXe {kXeCore,      6,  1.3e9,     55e9,  8e-6};
constexpr GpuModel kArcA770{kXeCore,     32,  2.1e9,    500e9,  8e-6};
constexpr GpuModel kPhone  {kPhoneCore,   3,  0.8e9,     25e9,  20e-6};
constexpr GpuModel kTablet {kPhoneCore,  12,  1.2e9,    110e9,  20e-6};
constexpr GpuModel kCpu    {kCpuCore,     4,  3e9,       20e9,  50e-6};
// clang-format on

constexpr std::int64_t kDesktopFlops = std::int64_t{1} << 38;
constexpr std::int64_t kPhoneFlops = std::int64_t{1} << 34;

// `./run check vendors` holds the budgets against Mesa's compilers.
/// Leaves 512 threads running in the 64 KiB of an AMD compute unit.
constexpr int kBytesPerThread = 128;
/// An Adreno's core has 32 KiB, and needs four of its waves of 128 threads.
constexpr int kAdrenoBytesPerThread = 64;
constexpr int kAdrenoRegisters = 96;

struct Match {
  /// One of these must be a word of the device's vendor, architecture or description.
  std::string_view keywords;
  Profile profile;
};

/// The first match counts.
const auto& matches() {
  static const std::array kMatches{
      Match{"HOPPER H100 H200 GH200",
            {.name = "Hopper",
             .gpus = {kH100},
             .sharesTuning = true,
             .unrollsK = true,
             .unpacksSubnormals = true,
             .dispatchFlops = kDesktopFlops * 4}},
      // Before the CPUs, as Dawn calls Asahi's driver "software".
      Match{"APPLE",
            {.name = "Apple",
             .gpus = {kA15, kM1Pro, kM2Ultra},
             .registerBudget = 110,
             .workgroupBytesBudget = kBytesPerThread,
             .emulatesDotProducts = true,
             .dispatchFlops = kDesktopFlops / 2}},
      // On a CPU, a large kernel takes longer to compile than it will ever save.
      Match{"SOFTWARE LLVMPIPE LAVAPIPE SWIFTSHADER WARP",
            {.name = "CPU", .gpus = {kCpu}, .matrixSubgroupSize = 8}},
      Match{"NVIDIA",
            {.name = "NVIDIA",
             .gpus = {kRtx3050, kRtx4070, kH100, kRtx5090},
             .unrollsK = true,
             .unpacksSubnormals = true,
             .dispatchFlops = kDesktopFlops}},
      Match{"AMD RADEON RADV",
            {.name = "AMD",
             .gpus = {kRadeon680M, kRx6700, kRx7900},
             .unrollsK = true,
             .registerBudget = 120,
             .workgroupBytesBudget = kBytesPerThread,
             .dispatchFlops = kDesktopFlops / 2}},
      Match{"INTEL INTELR",
            {.name = "Intel",
             .gpus = {kIrisXe, kArcA770},
             .registerBudget = 63,
             .narrowRegisterBudget = 118,
             .workgroupBytesBudget = kBytesPerThread,
             .keepsTemporaries = true,
             .rollsTileLoop = true}},
      // Snapdragon X, which has the architecture of the phones.
      Match{"X1 X2",
            {.name = "Snapdragon X",
             .gpus = {kTablet},
             .registerBudget = kAdrenoRegisters,
             .workgroupBytesBudget = kAdrenoBytesPerThread,
             .rollsFilterLoop = true}},
      Match{"QUALCOMM ADRENO",
            {.name = "Adreno",
             .gpus = {kPhone, kTablet},
             .registerBudget = kAdrenoRegisters,
             .workgroupBytesBudget = kAdrenoBytesPerThread,
             .rollsFilterLoop = true,
             .dispatchFlops = kPhoneFlops}},
      // Mali's budgets, as the smallest that are known, stand for the others'.
      Match{"ARM MALI IMG POWERVR SAMSUNG XCLIPSE HUAWEI MALEOON BROADCOM V3D "
            "VERISILICON",
            {.name = "mobile",
             .gpus = {kPhone, kTablet},
             .registerBudget = 63,
             .workgroupBytesBudget = kBytesPerThread,
             .rollsTileLoop = true,
             .rollsFilterLoop = true,
             .dispatchFlops = kPhoneFlops}},
  };
  return kMatches;
}

}  // namespace

const Profile& profileOf(const DeviceCaps& caps) {
  std::string words =
      upperCase(" " + caps.vendor + " " + caps.architecture + " " + caps.description + " ");
  std::ranges::replace_if(words, [](char c) { return !isIdentifierCharacter(c) || c == '_'; }, ' ');
  // A browser does not name the chip, but only the laptops run Windows.
  if (words.starts_with(" QUALCOMM ") && caps.backend == "d3d12") words += "X1 ";
  for (const auto& [keywords, profile] : matches()) {
    for (std::string_view rest = keywords; !rest.empty();) {
      const std::string word = " " + std::string(takeUntil(rest, ' ')) + " ";
      if (words.find(word) != std::string::npos) return profile;
    }
  }
  static const Profile kUnknown{.name = "unknown",
                                .gpus = {kPhone, kIrisXe, kM1Pro, kRx6700, kH100}};
  return kUnknown;
}

}  // namespace wgemm

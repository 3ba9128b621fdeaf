#include "tune/ladder.h"

#include <algorithm>

#include "device/profile.h"
#include "support/fail.h"
#include "tune/workload.h"

namespace wgemm {
namespace {

struct Row {
  std::string_view name, description;
  DType dtype;
  std::string_view kernel;
};

// clang-format off
constexpr std::array<Row, 14> kRows{{
    {"naive", "One output a thread, 64 threads a workgroup", DType::f32, "naive:tile=8x8,split=0"},
    {"naive-32", "The same with 32 threads", DType::f32, "naive:tile=4x8,split=0"},
    {"naive-256", "The same with 256 threads", DType::f32, "naive:tile=16x16,split=0"},
    {"tiles-16x16", "Tiles in workgroup memory, one sum a thread", DType::f32,
     "tiled:tile=16x16x16,block=1x1,split=0"},
    {"tiles-32x32", "Larger tiles on 32x8 threads, four sums each", DType::f32,
     "tiled:tile=32x32x32,block=4x1,split=0"},
    {"4x4", "A block of 4x4 sums in each thread's registers", DType::f32,
     "tiled:tile=64x64x16,block=4x4,split=0"},
    {"8x8", "A block of 8x8", DType::f32, "tiled:tile=128x128x8,block=8x8,split=0"},
    {"8x8-direct", "8x8 straight from storage, with no workgroup memory", DType::f32,
     "direct:tile=128x64,block=8x8,subgroups=0,split=0"},
    {"8x8-subgroups", "The same, with operands shared by subgroup operations", DType::f32,
     "direct:tile=128x64,block=8x8,subgroups=1,split=0"},
    {"naive-f16", "The naive kernel on packed f16", DType::f16, "naive:tile=8x8,split=0"},
    {"8x8-f16", "8x8 blocks on packed f16", DType::f16, "tiled:tile=128x128x8,block=8x8,split=0"},
    {"subgroup-matrix", "The tensor cores, on f16", DType::f16, "subgroup_matrix"},
    {"auto", "The planner's own choice", DType::f32, ""},
    {"auto-f16", "The planner's own choice for f16", DType::f16, ""},
}};
// clang-format on

/// So that the naive kernel takes a fraction of a second.
std::int64_t suitableSize(const Profile& profile) {
  const double flops = profile.typicalGpu().flopsPerSecond();
  if (flops < 1e12) return 256;
  return flops < 1e13 ? 1024 : 2048;
}

/// Enough workgroups for a few milliseconds at the given rate.
Probe multiplying(std::string peak, ProbeShader probe, int rounds, double flopsPerSecond) {
  const double flopsEach = probe.work * rounds;
  const auto count = static_cast<int>(std::clamp(flopsPerSecond * 4e-3 / flopsEach, 64.0, 65535.0));
  return {std::move(peak),
          std::move(probe.shader),
          {.workgroups = count, .rounds = rounds},
          count * flopsEach};
}

/// Those that the device can run.
std::vector<Probe> probesFor(const DeviceCaps& caps) {
  const GpuModel& gpu = profileOf(caps).typicalGpu();
  std::vector probes{
      multiplying("flopsPerSecond", multiplyProbe(128, 64, 4), 32, gpu.flopsPerSecond())};
  if (std::optional<ProbeShader> probe = matrixProbe(caps)) {
    const double speedUp = std::max(gpu.unit.matrixMultiplies / gpu.unit.lanes, 1.0);
    probes.push_back(
        multiplying("matrixFlopsPerSecond", std::move(*probe), 1, gpu.flopsPerSecond() * speedUp));
  }
  // Several times any cache.
  const std::int64_t bytes =
      readableBytes(gpu.memoryBytesPerSecond > 300e9 ? 1 << 30 : 128 << 20, caps.limits);
  ProbeShader read = readProbe();
  const auto work = static_cast<double>(bytes);
  probes.push_back({"bytesPerSecond",
                    std::move(read.shader),
                    {.workgroups = static_cast<int>(work / read.work), .bufferBytes = bytes},
                    work});
  return probes;
}

}  // namespace

std::vector<std::string_view> rungNames() {
  std::vector<std::string_view> names(kRows.size());
  std::ranges::transform(kRows, names.begin(), &Row::name);
  return names;
}

Ladder ladderFor(const DeviceCaps& caps, const SweepOptions& options) {
  checkSeconds(options.seconds);
  if (options.size < 0) failInvalid("size is {}; expected 0 or more", options.size);
  const std::vector<std::string_view> names = rungNames();
  for (const std::string& name : options.rungs) {
    if (std::ranges::find(names, name) != names.end()) continue;
    failInvalid("rungs has \"{}\"; expected any of {}", name, fmt::join(names, ", "));
  }

  const std::int64_t size = options.size != 0 ? options.size : suitableSize(profileOf(caps));
  Ladder ladder{size, probesFor(caps), {}};
  for (const auto& [name, description, dtype, kernel] : kRows) {
    if (!options.rungs.empty() && std::ranges::find(options.rungs, name) == options.rungs.end())
      continue;
    const Tensor square{.dtype = dtype, .shape = {size, size}};
    const Matmul problem{.a = square, .b = square};
    // Throws now if the size is too large, and not at each rung.
    workloadOf(problem, {}, caps.limits);
    ladder.steps.push_back(
        {std::string(name), std::string(description), problem, std::string(kernel)});
  }
  return ladder;
}

}  // namespace wgemm

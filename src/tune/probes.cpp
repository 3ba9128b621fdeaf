#include <algorithm>

#include "kernels/profile.h"
#include "tune/ladder.h"
#include "wgsl/writer.h"

namespace wgemm {
namespace {

constexpr int kThreads = 128;
constexpr int kRounds = 128;
/// Independent sums, enough to hide the latency of one multiply.
constexpr int kChains = 16;

Shader finish(ShaderWriter& shader, std::string_view fragment) {
  shader.constant("THREADS", kThreads);
  shader.constant("ROUNDS", kRounds);
  shader.constant("CHAINS", kChains);
  shader.include(fragment);
  return {std::string(fragment), shader.finish(true), {Access::readWrite}, std::string(fragment)};
}

/// Enough workgroups for a few milliseconds at the given rate.
Probe multiplying(std::string peak, Shader shader, double flopsEach, double flopsPerSecond,
                  std::int64_t bufferBytes) {
  const double workgroups = std::clamp(flopsPerSecond * 4e-3 / flopsEach, 64.0, 65535.0);
  const auto count = static_cast<std::uint32_t>(workgroups);
  return {std::move(peak), std::move(shader), count, bufferBytes, count * flopsEach};
}

std::optional<Probe> matrixProbe(const DeviceCaps& caps, const Profile& profile) {
  const int lanes = caps.subgroupMaxSize;
  // The work that is done cannot be counted without knowing how many subgroups do it.
  if (!caps.subgroupMatrix || !caps.matrixConfigs || !caps.shaderF16 ||
      caps.subgroupMinSize != lanes ||
      (profile.matrixSubgroupSize != 0 && profile.matrixSubgroupSize != lanes)) {
    return std::nullopt;
  }
  const MatrixConfig* best = nullptr;
  const auto volume = [](const MatrixConfig& config) { return config.m * config.n * config.k; };
  for (const MatrixConfig& config : *caps.matrixConfigs) {
    if (config.result == DType::f32 && (best == nullptr || volume(config) > volume(*best)))
      best = &config;
  }
  if (best == nullptr) return std::nullopt;

  ShaderWriter shader;
  shader.enable("f16");
  shader.enableSubgroupMatrices(caps.standardMatrixNames);
  shader.alias("Input", best->input == DType::f16 ? "f16" : "f32");
  shader.constant("M", best->m);
  shader.constant("N", best->n);
  shader.constant("K", best->k);
  const int subgroups = kThreads / lanes;
  shader.constant("SUBGROUPS", subgroups);
  const GpuModel& gpu = profile.typicalGpu();
  const double speedUp = std::max(gpu.unit.matrixMultiplies / gpu.unit.lanes, 1.0);
  return multiplying("matrixFlopsPerSecond", finish(shader, "probe/matrix"),
                     2.0 * volume(*best) * kRounds * kChains / 2 * subgroups,
                     gpu.flopsPerSecond() * speedUp, 4);
}

}  // namespace

std::vector<Probe> probesFor(const DeviceCaps& caps) {
  const Profile& profile = profileOf(caps);
  ShaderWriter multiply;
  std::vector<Probe> probes{multiplying("flopsPerSecond", finish(multiply, "probe/multiply"),
                                        2.0 * kThreads * kRounds * kChains * 4,
                                        profile.typicalGpu().flopsPerSecond(), 4)};
  if (std::optional<Probe> probe = matrixProbe(caps, profile)) probes.push_back(std::move(*probe));

  // Several times any cache.
  const std::int64_t wanted =
      profile.typicalGpu().memoryBytesPerSecond > 300e9 ? 1 << 30 : 128 << 20;
  const std::int64_t bytesEach = std::int64_t{kThreads} * kChains * 16;
  const std::int64_t workgroups =
      std::min({wanted, caps.limits.maxStorageBufferBindingSize, caps.limits.maxBufferSize}) /
      bytesEach;
  ShaderWriter read;
  probes.push_back({"bytesPerSecond", finish(read, "probe/read"),
                    static_cast<std::uint32_t>(workgroups), workgroups * bytesEach,
                    static_cast<double>(workgroups * bytesEach)});
  return probes;
}

}  // namespace wgemm

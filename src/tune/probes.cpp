#include "tune/probes.h"

#include <algorithm>

#include "device/profile.h"
#include "support/arithmetic.h"
#include "wgsl/writer.h"

namespace wgemm {
namespace {

constexpr int kThreads = 128;
constexpr int kRounds = 128;
/// Independent sums, enough to hide the latency of one multiply.
constexpr int kChains = 16;

constexpr std::int64_t kBytesRead = std::int64_t{kThreads} * kChains * 16;

Shader finish(ShaderWriter& shader, std::string_view fragment) {
  shader.constant("THREADS", kThreads);
  shader.constant("ROUNDS", kRounds);
  shader.constant("CHAINS", kChains);
  shader.include(fragment);
  return {std::string(fragment), shader.finish(true), {Access::readWrite}, std::string(fragment)};
}

Shader finishWithRounds(ShaderWriter& shader, std::string_view fragment, int threads) {
  shader.constant("THREADS", threads);
  shader.include(fragment);
  return {std::string(fragment),
          shader.finish(true),
          {Access::readWrite, Access::uniform},
          std::string(fragment)};
}

}  // namespace

ProbeShader multiplyProbe(int threads, int sums, int repeats) {
  ShaderWriter shader;
  shader.constant("VECTORS", sums / 4);
  shader.constant("REPEATS", repeats);
  return {finishWithRounds(shader, "probe/multiply", threads), 2.0 * threads * sums * repeats};
}

std::optional<ProbeShader> matrixProbe(const DeviceCaps& caps) {
  const Profile& profile = profileOf(caps);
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
  return ProbeShader{finish(shader, "probe/matrix"),
                     2.0 * volume(*best) * kRounds * kChains / 2 * subgroups};
}

ProbeShader readProbe() {
  ShaderWriter shader;
  return {finish(shader, "probe/read"), kBytesRead};
}

ProbeShader residencyProbe(int workgroupBytes) {
  ShaderWriter shader;
  shader.constant("WORDS", workgroupBytes / 4);
  return {finishWithRounds(shader, "probe/residency", 32)};
}

std::int64_t readableBytes(std::int64_t wanted, const Limits& limits) {
  return roundDown(std::min({wanted, limits.maxStorageBufferBindingSize, limits.maxBufferSize}),
                   kBytesRead);
}

}  // namespace wgemm

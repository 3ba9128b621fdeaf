#include "kernels/matrices.h"

#include <algorithm>

#include "kernels/budget.h"
#include "support/fail.h"

namespace wgemm {
namespace {

// These are tried, by compiling them, on a device that has matrices and no adapter to list them.
constexpr std::array<MatrixConfig, 11> kKnownConfigs{{
    {DType::f16, DType::f32, 16, 16, 16},
    {DType::f16, DType::f32, 8, 16, 16},
    {DType::f16, DType::f32, 8, 8, 16},
    {DType::f16, DType::f32, 8, 8, 8},
    {DType::f32, DType::f32, 8, 8, 8},
    {DType::f16, DType::f16, 16, 16, 16},
    {DType::f16, DType::f16, 8, 8, 8},
    {DType::i8, DType::i32, 16, 16, 32},
    {DType::i8, DType::i32, 16, 16, 16},
    {DType::i8, DType::i32, 8, 8, 32},
    {DType::i8, DType::i32, 8, 8, 8},
}};

/// Returns the size that subgroups are pinned to, or 0.
int matrixPin(const Target& target) {
  if (const int narrow = narrowSubgroupSize(target)) return narrow;
  const DeviceCaps& caps = target.caps;
  const bool pins = caps.subgroupSizeControl && caps.subgroupMinSize < caps.subgroupMaxSize &&
                    caps.subgroupMinSize <= 32 && caps.subgroupMaxSize >= 32;
  return pins ? 32 : 0;
}

}  // namespace

std::string whyNoMatrices(const Target& target) {
  const DeviceCaps& caps = target.caps;
  if (!caps.subgroupMatrix) {
    return "the device lacks the feature subgroup-matrix or chromium-experimental-subgroup-matrix";
  }
  if (!caps.subgroups) return "the device lacks the feature subgroups";
  const int onlySize = target.profile.matrixSubgroupSize;
  if (onlySize != 0 && caps.subgroupMaxSize != onlySize) {
    return fmt::format(
        "this driver's matrices work only with subgroups of {}, and its subgroups are of {}",
        onlySize, caps.subgroupMaxSize);
  }
  return {};
}

std::span<const MatrixConfig> offeredMatrices(const DeviceCaps& caps) {
  if (caps.matrixConfigs) return *caps.matrixConfigs;
  return kKnownConfigs;
}

bool isOutdone(const MatrixConfig& config, const Target& target) {
  const auto volume = [](const MatrixConfig& c) { return c.m * c.n * c.k; };
  return target.caps.matrixConfigs &&
         std::ranges::any_of(*target.caps.matrixConfigs, [&](const MatrixConfig& other) {
           return other.input == config.input && other.result == config.result &&
                  volume(other) > volume(config) && std::max(other.m, other.n) <= 16 &&
                  other.k <= (other.input == DType::i8 ? 32 : 16) &&
                  target.failure(needsOf(other, true)) == nullptr;
         });
}

bool takesLegacySyntax(const MatrixConfig& config, const Target& target) {
  const Failure* current = target.failure(needsOf(config, false));
  return current != nullptr && !current->wrongResult && !alignsMatrices(target.caps);
}

std::string needsOf(const MatrixConfig& config, bool legacy) {
  return fmt::format("subgroup_matrix:matrix={}x{}x{},bits={}x{},legacy={:d}", config.m, config.n,
                     config.k, bytesOf(config.input) * 8, bytesOf(config.result) * 8, legacy);
}

int subgroupSize(const Target& target) {
  const int pinned = matrixPin(target);
  return pinned != 0 ? pinned : target.caps.subgroupMaxSize;
}

bool alignsMatrices(const DeviceCaps& caps) { return caps.backend == "d3d12"; }

void enableMatrices(ShaderBuilder& shader, const Target& target) {
  const DeviceCaps& caps = target.caps;
  const bool pinned = matrixPin(target) != 0;
  shader.enableSubgroupMatrices(caps.standardMatrixNames);
  if (pinned) shader.pinSubgroupSize(subgroupSize(target));
  shader.constant("SUBGROUP_SIZE", subgroupSize(target));
  shader.flag("SUBGROUP_SIZE_KNOWN", pinned || caps.subgroupMinSize == caps.subgroupMaxSize);
}

}  // namespace wgemm

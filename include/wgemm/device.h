// What the planner knows of a device. The runtimes fill it in; the defaults are WebGPU's own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wgemm/problem.h"

namespace wgemm {

/// One multiply that the device's subgroup matrices offer: [m, k] times [k, n].
struct MatrixConfig {
  bool operator==(const MatrixConfig&) const = default;

  DType input = DType::f16;
  DType result = DType::f32;
  int m = 0, n = 0, k = 0;
};

/// The limits of the same names in WebGPU.
struct Limits {
  std::int64_t maxBufferSize = 256 << 20;
  std::int64_t maxStorageBufferBindingSize = 128 << 20;
  std::int64_t maxStorageBuffersPerShaderStage = 8;
  std::int64_t minStorageBufferOffsetAlignment = 256;
  std::int64_t minUniformBufferOffsetAlignment = 256;
  std::int64_t maxComputeWorkgroupStorageSize = 16384;
  std::int64_t maxComputeInvocationsPerWorkgroup = 256;
  std::int64_t maxComputeWorkgroupSizeX = 256;
  std::int64_t maxComputeWorkgroupsPerDimension = 65535;
};

/// The features and limits that the device was created with, not those that its adapter offers.
struct DeviceCaps {
  /// As in GPUAdapterInfo, and empty where the browser hides them. They steer the choice among
  /// kernels; "nvidia" and "NVIDIA" are alike.
  std::string vendor{}, architecture{}, description{};
  /// "dawn", "wgpu-native", or empty if unknown.
  std::string implementation{};

  bool shaderF16 = false;
  bool subgroups = false;
  bool subgroupSizeControl = false;
  int subgroupMinSize = 4;
  int subgroupMaxSize = 128;

  bool subgroupMatrix = false;
  /// Only an adapter lists these. Without the list, the known ones are found by compiling them.
  std::optional<std::vector<MatrixConfig>> matrixConfigs{};

  Limits limits{};

  /// The native API underneath: "vulkan", "metal", "d3d12", or empty if unknown.
  std::string backend{};
  /// The matrices come from the feature `subgroup-matrix`, not from Chromium's experimental one.
  bool standardMatrixNames = false;
};

}  // namespace wgemm

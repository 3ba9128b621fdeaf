// Devices and problems for tests that plan and run nothing.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "wgemm/plan.h"

namespace wgemm::test {

inline DeviceCaps hopper() {
  return {.vendor = "nvidia",
          .description = "NVIDIA H100",
          .shaderF16 = true,
          .subgroups = true,
          .subgroupMinSize = 32,
          .subgroupMaxSize = 32,
          .subgroupMatrix = true,
          .matrixConfigs = {{{DType::f16, DType::f16, 16, 16, 16},
                             {DType::f16, DType::f32, 16, 16, 16}}},
          .limits = {.maxBufferSize = std::int64_t{1} << 32,
                     .maxStorageBufferBindingSize = (std::int64_t{1} << 31) - 4,
                     .maxComputeWorkgroupStorageSize = 49152,
                     .maxComputeInvocationsPerWorkgroup = 1024,
                     .maxComputeWorkgroupSizeX = 1024}};
}

inline DeviceCaps apple() {
  DeviceCaps caps = hopper();
  caps.vendor = caps.description = "apple";
  caps.matrixConfigs = {{{DType::f32, DType::f32, 8, 8, 8}, {DType::f16, DType::f16, 8, 8, 8}}};
  caps.limits.maxComputeWorkgroupStorageSize = 32768;
  return caps;
}

inline Matmul matmul(Dim m, Dim n, Dim k, DType dtype = DType::f32) {
  return {.a = {.dtype = dtype, .shape = {m, k}}, .b = {.dtype = dtype, .shape = {k, n}}};
}

inline std::string familyOf(const Stage& stage) {
  return stage.kernel.substr(0, stage.kernel.find(':'));
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <class T>
testing::AssertionResult failsWith(const Result<T>& result, ErrorCode code, std::string_view part) {
  if (result) return testing::AssertionFailure() << "it did not fail";
  if (result.error().code() == code && contains(result.error().what(), part))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << kErrorCodeNames[static_cast<std::size_t>(result.error().code())] << ": "
         << result.error().what();
}

inline testing::AssertionResult isRefused(const AnyProblem& problem, std::string_view part) {
  return failsWith(Planner::tryCreate(problem, {}), ErrorCode::invalidArgument, part);
}

}  // namespace wgemm::test

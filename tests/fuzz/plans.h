// What must hold of every stage that the planner gives out: WebGPU would accept its dispatches.
#pragma once

#include "fuzz.h"
#include "wgemm/plan.h"

namespace wgemm::fuzz {

inline void checkStage(const Stage& stage, const std::vector<Shader>& shaders,
                       const Operands<std::int64_t>& bufferBytes, const Limits& limits,
                       const std::vector<std::int64_t>& partBytes = {}) {
  for (const Dispatch& dispatch : stage.dispatches) {
    require(dispatch.shader < shaders.size());
    require(dispatch.workgroups > 0 &&
            dispatch.workgroups <= limits.maxComputeWorkgroupsPerDimension);
    const std::vector<Access>& accesses = shaders[dispatch.shader].bindings;
    require(dispatch.bindings.size() == accesses.size());
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      const auto& [slot, offset, size] = dispatch.bindings[i];
      const std::int64_t alignment = accesses[i] == Access::uniform
                                         ? limits.minUniformBufferOffsetAlignment
                                         : limits.minStorageBufferOffsetAlignment;
      const std::int64_t end = slot == Slot::parameters ? 4 * std::ssize(stage.parameters)
                               : slot == Slot::b && !partBytes.empty() ? partBytes.at(dispatch.part)
                                                                       : bufferBytes[slot];
      const std::string_view name = kSlotNames[static_cast<std::size_t>(slot)];
      require(offset >= 0 && offset % alignment == 0, name);
      require(size > 0 && size % 4 == 0 && offset + size <= end, name);
      require(accesses[i] == Access::uniform || size <= limits.maxStorageBufferBindingSize, name);
    }
  }
}

inline void checkPlan(const Planner& planner, const Operands<Placement>& sizes,
                      const Limits& limits) {
  require(planner.shaders().size() <= Planner::kMaxShaders);
  Plan plan = planner.plan(sizes);
  checkStage(plan.pack, plan.shaders, {.b = plan.bufferBytes.b, .out = plan.pack.outBytes}, limits);
  if (planner.packing() != 0) plan.bufferBytes.b = plan.pack.outBytes;
  checkStage(plan.run, plan.shaders, plan.bufferBytes, limits, plan.partBytes);
  require(planner.explain(sizes).front().chosen);
}

}  // namespace wgemm::fuzz

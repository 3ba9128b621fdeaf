// The dispatches of a plan, bound to buffers.
#pragma once

#include <span>
#include <vector>

#include "runtime/pipeline.h"

namespace wgemm::gpu {

/// Its bind group keeps the buffers alive.
struct BoundDispatch {
  /// `parametersAt` is where its stage's parameters begin in their buffer.
  BoundDispatch(const Dispatch& dispatch, ComputePipeline compiled, BindGroup bound,
                std::int64_t parametersAt);

  void encode(WGPUComputePassEncoder pass) const;

  ComputePipeline pipeline;
  BindGroup group;
  std::optional<std::uint32_t> dynamicOffset;
  std::uint32_t workgroups;
};

/// Call it within `checkedBinding`. `buffers` includes the parameters', and `parts` has b's if
/// it has several.
BindGroup createGroup(const Gpu& gpu, WGPUBindGroupLayout layout, const Dispatch& dispatch,
                      const Operands<WGPUBuffer>& buffers, std::span<const Buffer> parts = {},
                      const std::string& label = {});
void checkedBinding(const Gpu& gpu, const std::function<void()>& createGroups);

/// For a stage that runs once: its parameters get a buffer of their own, and so does its scratch if
/// `buffers` has none. Waits for nothing.
std::vector<BoundDispatch> bindStage(const Gpu& gpu, const Stage& stage,
                                     std::span<const Pipeline> pipelines,
                                     Operands<WGPUBuffer> buffers,
                                     std::span<const Buffer> parts = {});

}  // namespace wgemm::gpu

#include "runtime/stage.h"

#include "runtime/parameter_pool.h"

namespace wgemm::gpu {
namespace {

/// As in runtime/pipeline.cpp. The probes have their parameters further on.
bool hasDynamicOffset(const Dispatch& dispatch) {
  return dispatch.bindings.front().slot == Slot::parameters;
}

}  // namespace

BoundDispatch::BoundDispatch(const Dispatch& dispatch, ComputePipeline compiled, BindGroup bound,
                             std::int64_t parametersAt)
    : pipeline(std::move(compiled)), group(std::move(bound)), workgroups(dispatch.workgroups) {
  if (!hasDynamicOffset(dispatch)) return;
  dynamicOffset = static_cast<std::uint32_t>(parametersAt + dispatch.bindings.front().offset);
}

void BoundDispatch::encode(WGPUComputePassEncoder pass) const {
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, dynamicOffset ? 1 : 0,
                                     dynamicOffset ? &*dynamicOffset : nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
}

BindGroup createGroup(const Gpu& gpu, WGPUBindGroupLayout layout, const Dispatch& dispatch,
                      const Operands<WGPUBuffer>& buffers, std::span<const Buffer> parts,
                      const std::string& label) {
  std::vector<WGPUBindGroupEntry> entries(dispatch.bindings.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    const Binding& binding = dispatch.bindings[i];
    entries[i].binding = i;
    entries[i].buffer = buffers[binding.slot];
    if (binding.slot == Slot::b && !parts.empty()) entries[i].buffer = parts[dispatch.part];
    entries[i].offset = static_cast<std::uint64_t>(binding.offset);
    entries[i].size = static_cast<std::uint64_t>(binding.size);
  }
  if (hasDynamicOffset(dispatch)) entries.front().offset = 0;
  WGPUBindGroupDescriptor descriptor{};
  if (!label.empty()) descriptor.label = viewOf(label);
  descriptor.layout = layout;
  descriptor.entryCount = entries.size();
  descriptor.entries = entries.data();
  return BindGroup(wgpuDeviceCreateBindGroup(gpu.device, &descriptor));
}

// The planner has checked the rest; what is left is a buffer that is destroyed or not ours.
void checkedBinding(const Gpu& gpu, const std::function<void()>& createGroups) {
  gpu.checked("bind the operands' buffers", createGroups, ErrorCode::invalidArgument);
}

std::vector<BoundDispatch> bindStage(const Gpu& gpu, const Stage& stage,
                                     std::span<const Pipeline> pipelines,
                                     Operands<WGPUBuffer> buffers, std::span<const Buffer> parts) {
  const auto words = std::as_bytes(std::span(stage.parameters));
  const Buffer parameters = createParameterBuffer(gpu, std::ssize(words));
  gpu.write(parameters, words);
  buffers.parameters = parameters;

  Buffer scratch;
  if (stage.scratchBytes > 0 && buffers.scratch == nullptr) {
    scratch = gpu.createBuffer(stage.scratchBytes, WGPUBufferUsage_Storage);
    buffers.scratch = scratch;
  }

  std::vector<BoundDispatch> bound;
  checkedBinding(gpu, [&] {
    for (const Dispatch& dispatch : stage.dispatches) {
      const auto& [layout, pipeline] = pipelines[dispatch.shader];
      bound.emplace_back(dispatch, pipeline, createGroup(gpu, layout, dispatch, buffers, parts), 0);
    }
  });
  return bound;
}

}  // namespace wgemm::gpu

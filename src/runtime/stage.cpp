#include "runtime/stage.h"

namespace wgemm::gpu {
namespace {

BindGroup createGroup(WGPUDevice device, WGPUBindGroupLayout layout, const Dispatch& dispatch,
                      const Operands<WGPUBuffer>& buffers, WGPUBuffer parameters) {
  std::vector<WGPUBindGroupEntry> entries(dispatch.bindings.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    const Binding& binding = dispatch.bindings[i];
    entries[i].binding = i;
    entries[i].buffer = binding.slot == Slot::parameters ? parameters : buffers[binding.slot];
    entries[i].offset = static_cast<std::uint64_t>(binding.offset);
    entries[i].size = static_cast<std::uint64_t>(binding.size);
  }
  WGPUBindGroupDescriptor descriptor{};
  descriptor.layout = layout;
  descriptor.entryCount = entries.size();
  descriptor.entries = entries.data();
  return BindGroup(wgpuDeviceCreateBindGroup(device, &descriptor));
}

}  // namespace

void BoundDispatch::encode(WGPUComputePassEncoder pass) const {
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
}

std::vector<BoundDispatch> bindStage(const Gpu& gpu, const Stage& stage,
                                     std::span<const Pipeline> pipelines,
                                     Operands<WGPUBuffer> buffers) {
  // Each binding has parameters of its own: a shared buffer would show all the same values.
  const auto words = std::as_bytes(std::span(stage.parameters));
  const Buffer parameters =
      gpu.createBuffer(std::ssize(words),
                       WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst);
  gpu.write(parameters, words);

  Buffer scratch;
  if (stage.scratchBytes > 0 && buffers.scratch == nullptr) {
    scratch = gpu.createBuffer(stage.scratchBytes, WGPUBufferUsage_Storage);
    buffers.scratch = scratch;
  }

  std::vector<BoundDispatch> bound;
  const auto create = [&] {
    for (const Dispatch& dispatch : stage.dispatches) {
      const auto& [layout, pipeline] = pipelines[dispatch.shader];
      bound.push_back({pipeline, createGroup(gpu.device, layout, dispatch, buffers, parameters),
                       dispatch.workgroups});
    }
  };
  // The planner has checked the rest; what is left is a buffer that is destroyed or not ours.
  gpu.checked("bind the operands' buffers", create, ErrorCode::invalidArgument);
  return bound;
}

}  // namespace wgemm::gpu

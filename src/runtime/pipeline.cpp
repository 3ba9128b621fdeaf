#include "runtime/pipeline.h"

#include <array>

#include "runtime/error_scopes.h"

namespace wgemm::gpu {
namespace {

BindGroupLayout createLayout(WGPUDevice device, const std::vector<Access>& bindings) {
  constexpr std::array kTypes{WGPUBufferBindingType_Uniform, WGPUBufferBindingType_ReadOnlyStorage,
                              WGPUBufferBindingType_Storage};
  std::vector<WGPUBindGroupLayoutEntry> entries(bindings.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    entries[i].binding = i;
    entries[i].visibility = WGPUShaderStage_Compute;
    entries[i].buffer.type = kTypes[static_cast<std::size_t>(bindings[i])];
    // With it, one bind group serves the parameters of every size.
    entries[i].buffer.hasDynamicOffset = i == 0 && bindings[i] == Access::uniform ? 1 : 0;
  }
  WGPUBindGroupLayoutDescriptor descriptor{};
  descriptor.entryCount = entries.size();
  descriptor.entries = entries.data();
  return BindGroupLayout(wgpuDeviceCreateBindGroupLayout(device, &descriptor));
}

PipelineParts createParts(WGPUDevice device, const Shader& shader, WGPUBindGroupLayout group) {
  WGPUShaderSourceWGSL source{};
  source.chain.sType = WGPUSType_ShaderSourceWGSL;
  source.code = viewOf(shader.source);
  WGPUShaderModuleDescriptor module{};
  module.nextInChain = &source.chain;
  module.label = viewOf(shader.label);

  WGPUPipelineLayoutDescriptor layout{};
  layout.bindGroupLayoutCount = 1;
  layout.bindGroupLayouts = &group;
  return {shader.label, ShaderModule(wgpuDeviceCreateShaderModule(device, &module)),
          PipelineLayout(wgpuDeviceCreatePipelineLayout(device, &layout))};
}

}  // namespace

PipelineBuild::PipelineBuild(const Gpu& gpu, const Shader& shader, Worker* worker) {
  try {
    PipelineParts parts;
    const auto create = [&] {
      result.layout = createLayout(gpu.device, shader.bindings);
      parts = createParts(gpu.device, shader, result.layout);
    };
    const ErrorScopes scopes(gpu, create);
    const auto isValid = [gpu, scopes] {
      return scopes.passed(gpu, "compile a shader", ErrorCode::compileFailed);
    };
    // This throws for a bad source, except in a browser, which answers while it compiles.
    const bool wasValid = isValid();
    pending_ = [wasValid, isValid, pipeline = implementation::startPipeline(gpu, parts, worker)] {
      return wasValid || isValid() ? pipeline() : ComputePipeline();
    };
  } catch (const Error& refusal) {
    error = refusal;
  }
}

bool PipelineBuild::advance() {
  if (!pending_) return true;
  try {
    result.pipeline = pending_();
    if (result.pipeline == nullptr) return false;
  } catch (const Error& refusal) {
    error = refusal;
  }
  pending_ = nullptr;
  return true;
}

}  // namespace wgemm::gpu

#include "engine.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

namespace {

constexpr const char* kPoolingSource =
#include "pooling.inc"
    ;

WGPUBuffer createBuffer(WGPUDevice device, std::uint64_t bytes, WGPUBufferUsage usage) {
  WGPUBufferDescriptor descriptor{};
  descriptor.usage = usage | WGPUBufferUsage_CopyDst;
  descriptor.size = bytes;
  return wgpuDeviceCreateBuffer(device, &descriptor);
}

}  // namespace

Engine::Engine(const wgemm::Context& context, wgemm::DType dtype)
    : instance_(context.instance()),
      device_(context.device()),
      queue_(wgpuDeviceGetQueue(device_)),
      dtype_(dtype) {
  if (dtype == wgemm::DType::f16 && !context.caps().shaderF16) {
    throw std::runtime_error(
        "the pooling shaders need shader-f16 for f16, and this device lacks it");
  }
}

WGPUBuffer Engine::allocate(std::int64_t bytes) const {
  return createBuffer(device_, static_cast<std::uint64_t>(bytes),
                      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
}

WGPUBuffer Engine::upload(std::span<const float> values) const {
  std::vector<std::uint16_t> halves(values.size());
  std::ranges::transform(values, halves.begin(), wgemm::toF16);
  const std::span<const std::byte> bytes =
      dtype_ == wgemm::DType::f16 ? std::as_bytes(std::span(halves)) : std::as_bytes(values);
  WGPUBuffer buffer = allocate(std::ssize(bytes));
  wgpuQueueWriteBuffer(queue_, buffer, 0, bytes.data(), bytes.size());
  return buffer;
}

Step Engine::pool(const char* entry, WGPUBuffer input, WGPUBuffer output, std::int64_t quads,
                  std::int64_t batch) const {
  const std::string code =
      std::string(dtype_ == wgemm::DType::f16 ? "enable f16; alias Quad = vec4h;"
                                              : "alias Quad = vec4f;") +
      kPoolingSource;
  WGPUShaderSourceWGSL source{};
  source.chain.sType = WGPUSType_ShaderSourceWGSL;
  source.code = {code.data(), code.size()};
  WGPUShaderModuleDescriptor shader{};
  shader.nextInChain = &source.chain;
  WGPUComputePipelineDescriptor descriptor{};
  descriptor.compute.module = wgpuDeviceCreateShaderModule(device_, &shader);
  descriptor.compute.entryPoint = {entry, WGPU_STRLEN};
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device_, &descriptor);

  std::array<WGPUBindGroupEntry, 2> entries{};
  entries[0].buffer = input;
  entries[1].buffer = output;
  entries[1].binding = 1;
  entries[0].size = entries[1].size = WGPU_WHOLE_SIZE;
  WGPUBindGroupDescriptor bindings{};
  bindings.layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  bindings.entryCount = entries.size();
  bindings.entries = entries.data();
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(device_, &bindings);
  return [=](WGPUComputePassEncoder pass) {
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass, static_cast<std::uint32_t>(quads / 64),
                                             static_cast<std::uint32_t>(batch), 1);
  };
}

void Engine::submitCommands(const std::function<void(WGPUCommandEncoder)>& record) const {
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
  record(encoder);
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
  wgpuQueueSubmit(queue_, 1, &commands);
  wgpuCommandBufferRelease(commands);
  wgpuCommandEncoderRelease(encoder);
}

void Engine::submit(const std::vector<Step>& steps) const {
  submitCommands([&](WGPUCommandEncoder encoder) {
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    for (const Step& step : steps) step(pass);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
  });
}

std::vector<float> Engine::read(WGPUBuffer buffer) const {
  const std::uint64_t bytes = wgpuBufferGetSize(buffer);
  WGPUBuffer mappable = createBuffer(device_, bytes, WGPUBufferUsage_MapRead);
  submitCommands([&](WGPUCommandEncoder encoder) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, mappable, 0, bytes);
  });

  using Status = std::optional<WGPUMapAsyncStatus>;
  Status status;
  WGPUBufferMapCallbackInfo callback{};
  callback.mode = WGPUCallbackMode_AllowProcessEvents;
  callback.userdata1 = &status;
  callback.callback = [](WGPUMapAsyncStatus result, WGPUStringView, void* target, void*) {
    *static_cast<Status*>(target) = result;
  };
  wgpuBufferMapAsync(mappable, WGPUMapMode_Read, 0, bytes, callback);
  while (!status) wgpuInstanceProcessEvents(instance_);
  if (status != WGPUMapAsyncStatus_Success) throw std::runtime_error("cannot read the result back");

  const std::span mapped(
      static_cast<const float*>(wgpuBufferGetConstMappedRange(mappable, 0, bytes)), bytes / 4);
  std::vector<float> values(mapped.begin(), mapped.end());
  wgpuBufferRelease(mappable);
  return values;
}

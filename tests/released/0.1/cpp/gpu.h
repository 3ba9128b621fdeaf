// An engine's own device and buffers, on webgpu.h alone.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <thread>

#include "check.h"

namespace client {

class Gpu {
 public:
  explicit Gpu(WGPUInstance borrowed) : instance(borrowed) {
    WGPURequestAdapterOptions options{};
    options.powerPreference = WGPUPowerPreference_HighPerformance;
    wgpuInstanceRequestAdapter(instance, &options, into<WGPURequestAdapterCallbackInfo>(adapter));
    wait();
    if (adapter == nullptr) throw std::runtime_error("there is no adapter");

    const wgemm::DeviceRequest request = wgemm::recommendedRequest(adapter);
    WGPUDeviceDescriptor descriptor{};
    descriptor.requiredFeatureCount = request.features.size();
    descriptor.requiredFeatures = request.features.data();
    descriptor.requiredLimits = &request.limits;
    wgpuAdapterRequestDevice(adapter, &descriptor, into<WGPURequestDeviceCallbackInfo>(device));
    wait();
    if (device == nullptr) throw std::runtime_error("the recommended request was refused");
    queue_ = wgpuDeviceGetQueue(device);
  }
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() {
    for (WGPUBuffer buffer : buffers_) wgpuBufferRelease(buffer);
    wgpuQueueRelease(queue_);
    wgpuDeviceRelease(device);
    wgpuAdapterRelease(adapter);
  }

  WGPUBuffer upload(const Floats& values) {
    const std::size_t bytes = values.size() * 4;
    WGPUBuffer buffer = create(bytes, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
    wgpuQueueWriteBuffer(queue_, buffer, 0, values.data(), bytes);
    return buffer;
  }

  void submitPass(const std::function<void(WGPUComputePassEncoder)>& record) {
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, nullptr);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    record(pass);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    submit(encoder);
  }

  Floats read(WGPUBuffer buffer) {
    const std::size_t bytes = wgpuBufferGetSize(buffer);
    WGPUBuffer staging = create(bytes, WGPUBufferUsage_MapRead);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, nullptr);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, bytes);
    submit(encoder);

    WGPUBufferMapCallbackInfo info{};
    info.mode = WGPUCallbackMode_AllowProcessEvents;
    info.callback = [](auto, auto, void* done, void*) { *static_cast<bool*>(done) = true; };
    info.userdata1 = &done_;
    wgpuBufferMapAsync(staging, WGPUMapMode_Read, 0, bytes, info);
    wait();
    Floats values(bytes / 4);
    std::memcpy(values.data(), wgpuBufferGetConstMappedRange(staging, 0, bytes), bytes);
    wgpuBufferUnmap(staging);
    return values;
  }

  WGPUInstance instance;
  WGPUAdapter adapter = nullptr;
  WGPUDevice device = nullptr;

 private:
  template <class Info, class Handle>
  Info into(Handle& target) {
    Info info{};
    info.mode = WGPUCallbackMode_AllowProcessEvents;
    info.callback = [](auto, Handle handle, auto, void* done, void* to) {
      *static_cast<Handle*>(to) = handle;
      *static_cast<bool*>(done) = true;
    };
    info.userdata1 = &done_;
    info.userdata2 = static_cast<void*>(&target);
    return info;
  }

  void wait() {
    while (!done_) {
      wgpuInstanceProcessEvents(instance);
      std::this_thread::yield();
    }
    done_ = false;
  }

  WGPUBuffer create(std::size_t bytes, WGPUBufferUsage usage) {
    WGPUBufferDescriptor descriptor{};
    descriptor.size = bytes;
    descriptor.usage = usage | WGPUBufferUsage_CopyDst;
    return buffers_.emplace_back(wgpuDeviceCreateBuffer(device, &descriptor));
  }

  void submit(WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    wgpuQueueSubmit(queue_, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
  }

  WGPUQueue queue_ = nullptr;
  std::vector<WGPUBuffer> buffers_;
  bool done_ = false;
};

}  // namespace client

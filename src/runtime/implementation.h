// All that differs between Dawn, wgpu-native, and emdawnwebgpu, which calls a browser's WebGPU.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/callback.h"
#include "runtime/gpu.h"
#include "runtime/worker.h"

namespace wgemm::gpu {

using HasFeature = std::function<bool(WGPUFeatureName)>;

/// The makings of a pipeline, kept alive for as long as it takes to compile.
struct PipelineParts {
  [[nodiscard]] WGPUComputePipelineDescriptor descriptor() const {
    WGPUComputePipelineDescriptor result{};
    result.label = viewOf(label);
    result.layout = layout;
    result.compute.module = module;
    result.compute.entryPoint = viewOf("main");
    return result;
  }

  std::string label;
  ShaderModule module;
  PipelineLayout layout;
};

/// Never blocks. Gives null until the pipeline is there, and throws if it never will be.
using PendingPipeline = std::function<ComputePipeline()>;

namespace implementation {

/// There, every callback comes in a later turn of the event loop, and the device is another
/// process.
bool isInBrowser();

Instance createInstance();
std::vector<Adapter> enumerateAdapters(WGPUInstance instance);
/// Those that wgemm can use, beyond shader-f16 and timestamp queries.
std::vector<WGPUFeatureName> subgroupFeatures();
/// Adds what a device that wgemm opens for itself needs beyond `recommendedRequest`.
void prepareDevice(WGPUDeviceDescriptor& descriptor, std::vector<WGPUFeatureName>& features);
/// Fills in the vendor, the implementation and the subgroups. The adapter or the device may be
/// null.
void describe(WGPUAdapter adapter, WGPUDevice device, const HasFeature& has, DeviceCaps& caps);

/// Runs the callback of `future` if it is due. `device` is given if it waits for the GPU.
void poll(WGPUInstance instance, WGPUFuture future, WGPUDevice device = nullptr);
/// `error` is what the latest calls reported, if anything.
bool isLost(const Gpu& gpu, std::string_view error);
/// Whether a validation error is in truth a failed allocation.
bool isOutOfMemory(std::string_view error);
double nanosecondsPerTick(WGPUQueue queue);

/// Without a worker, it may compile before it returns.
PendingPipeline startPipeline(const Gpu& gpu, const PipelineParts& parts, Worker* worker);

}  // namespace implementation

template <class T>
void await(const Reply<T>& reply, WGPUInstance instance, WGPUFuture future,
           WGPUDevice device = nullptr) {
  waitUntil([&] {
    implementation::poll(instance, future, device);
    return reply.arrived.load();
  });
}

}  // namespace wgemm::gpu

// Choosing an adapter, requesting its device, and describing either to the planner.
#pragma once

#include "runtime/gpu.h"

namespace wgemm::gpu {

struct OpenDevice {
  Instance instance;
  Adapter adapter;
  Device device;
};
OpenDevice openDevice(const OpenOptions& options);
Device requestDevice(WGPUInstance instance, WGPUAdapter adapter,
                     const WGPUDeviceDescriptor& descriptor);

/// The adapter may be null.
DeviceCaps capsOf(WGPUDevice device, WGPUAdapter adapter);

}  // namespace wgemm::gpu

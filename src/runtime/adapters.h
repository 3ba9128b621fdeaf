// Choosing an adapter, requesting its device, and describing either to the planner.
#pragma once

#include "runtime/gpu.h"

namespace wgemm::gpu {

struct AdapterInfo {
  std::string name;     ///< What `OpenOptions::adapter` is matched against, in either case.
  std::string backend;  ///< "vulkan", "metal", "d3d12" or "other".
  std::string kind;     ///< "discrete", "integrated", "unknown" or "cpu".
  DeviceCaps caps;  ///< Of the device that `Context::open` would request. `description` is `name`.
  bool timestamps = false;
};

/// Best first: without a name, `Context::open` takes the first. Empty if there is none.
std::vector<AdapterInfo> listAdapters();

/// The adapter that `Context::open` takes for these options.
AdapterInfo findAdapter(const OpenOptions& options);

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

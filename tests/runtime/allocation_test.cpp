// A failed allocation, staged by each implementation's own means, so that no memory really fills.
#include <algorithm>

#include "devices.h"
#include "runtime/adapters.h"
#include "runtime/implementation.h"

#ifndef WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT
#include <wgpu.h>
#endif

namespace wgemm::test {
namespace {

#ifdef WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT

gpu::Gpu openGpu() { return gpu::Gpu(Context::open()); }

gpu::Buffer allocateTooMuch(const gpu::Gpu& gpu) {
  WGPUDawnFakeBufferOOMForTesting fake = WGPU_DAWN_FAKE_BUFFER_OOM_FOR_TESTING_INIT;
  fake.fakeOOMAtDevice = 1;
  const WGPUBufferDescriptor descriptor{&fake.chain, {}, WGPUBufferUsage_Storage, 4, 0};
  gpu::Buffer buffer;
  gpu.checked("allocate",
              [&] { buffer = gpu::Buffer(wgpuDeviceCreateBuffer(gpu.device, &descriptor)); });
  return buffer;
}

#else

/// With the least share of the memory, in per cent, that leaves room for a device.
gpu::Gpu openGpu() {
  for (std::uint8_t share = 1;; ++share) {
    WGPUInstanceExtras extras{};
    extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
    extras.backends = WGPUInstanceBackend_Primary;
    extras.budgetForDeviceCreation = &share;  // It governs buffers too.
    WGPUInstanceDescriptor descriptor{};
    descriptor.nextInChain = &extras.chain;
    const gpu::Instance instance(wgpuCreateInstance(&descriptor));
    const gpu::Adapter adapter = gpu::implementation::enumerateAdapters(instance).at(0);
    const DeviceRequest request = recommendedRequest(adapter);
    WGPUDeviceDescriptor wanted{};
    wanted.requiredLimits = &request.limits;
    auto device = attempt([&] { return gpu::requestDevice(instance, adapter, wanted); });
    if (device || share == 100) return {instance, device.value()};
  }
}

std::vector<gpu::Buffer> allocateTooMuch(const gpu::Gpu& gpu) {
  const std::int64_t largest = gpu::capsOf(gpu.device, nullptr).limits.maxBufferSize / 4 * 4;
  std::vector<gpu::Buffer> buffers(8);
  for (auto& buffer : buffers)
    buffer = gpu.createBuffer(std::min<std::int64_t>(largest, 2'000'000'000));
  return buffers;
}

#endif

TEST(Memory, AFailedAllocationIsAnError) {
  const gpu::Gpu gpu = openGpu();
  EXPECT_TRUE(failsWith(attempt([&] { return allocateTooMuch(gpu); }), ErrorCode::outOfMemory,
                        "the device is out of memory"));
}

}  // namespace
}  // namespace wgemm::test

#include "runtime/adapters.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "runtime/implementation.h"
#include "support/fail.h"
#include "support/text.h"

namespace wgemm {
namespace gpu {
namespace {

/// Some drivers report 2^64 - 1, which in a request means "the default".
constexpr std::uint64_t kLargestBuffer = std::uint64_t{1} << 48;

DeviceCaps describe(WGPUAdapter adapter, WGPUDevice device, const HasFeature& has,
                    const WGPULimits& limits) {
  const auto bytes = [](std::uint64_t n) {
    return static_cast<std::int64_t>(std::min(n, kLargestBuffer));
  };
  DeviceCaps caps;
  caps.shaderF16 = has(WGPUFeatureName_ShaderF16);
  static_assert(sizeof(Limits) == 9 * sizeof(std::int64_t), "copy each of the limits below");
  caps.limits = {
      .maxBufferSize = bytes(limits.maxBufferSize),
      .maxStorageBufferBindingSize = bytes(limits.maxStorageBufferBindingSize),
      .maxStorageBuffersPerShaderStage = limits.maxStorageBuffersPerShaderStage,
      .minStorageBufferOffsetAlignment = limits.minStorageBufferOffsetAlignment,
      .minUniformBufferOffsetAlignment = limits.minUniformBufferOffsetAlignment,
      .maxComputeWorkgroupStorageSize = limits.maxComputeWorkgroupStorageSize,
      .maxComputeInvocationsPerWorkgroup = limits.maxComputeInvocationsPerWorkgroup,
      .maxComputeWorkgroupSizeX = limits.maxComputeWorkgroupSizeX,
      .maxComputeWorkgroupsPerDimension = limits.maxComputeWorkgroupsPerDimension,
  };
  implementation::describe(adapter, device, has, caps);
  return caps;
}

struct Offer {
  Adapter adapter;
  AdapterInfo info;
  std::ptrdiff_t rank;
};

std::vector<Offer> offers(WGPUInstance instance, bool defaultLimits) {
  using Kind = std::pair<WGPUAdapterType, std::string_view>;
  static constexpr std::array kKinds{Kind{WGPUAdapterType_DiscreteGPU, "discrete"},
                                     Kind{WGPUAdapterType_IntegratedGPU, "integrated"},
                                     Kind{WGPUAdapterType_Unknown, "unknown"},
                                     Kind{WGPUAdapterType_CPU, "cpu"}};

  std::vector<Offer> found;
  if (instance == nullptr) return found;
  for (const Adapter& adapter : implementation::enumerateAdapters(instance)) {
    WGPUAdapterInfo raw{};
    if (wgpuAdapterGetInfo(adapter, &raw) != WGPUStatus_Success) continue;
    const auto kind = std::ranges::find(kKinds, raw.adapterType, &Kind::first);
    const HasFeature has = [&](WGPUFeatureName feature) {
      return !defaultLimits && wgpuAdapterHasFeature(adapter, feature);
    };
    // The null backend accepts all work and does none.
    if (raw.backendType != WGPUBackendType_Null && kind != kKinds.end()) {
      const DeviceCaps caps = describe(adapter, nullptr, has, recommendedRequest(adapter).limits);
      AdapterInfo info{caps.description, caps.backend.empty() ? "other" : caps.backend,
                       std::string(kind->second), caps, has(WGPUFeatureName_TimestampQuery)};
      if (defaultLimits) info.caps.limits = {};
      const bool seen = std::ranges::any_of(found, [&](const Offer& other) {
        return other.info.name == info.name && other.info.backend == info.backend;
      });
      if (!seen) found.push_back({adapter, std::move(info), kind - kKinds.begin()});
    }
    wgpuAdapterInfoFreeMembers(raw);
  }
  std::ranges::stable_sort(found, {}, &Offer::rank);
  return found;
}

Offer choose(WGPUInstance instance, const OpenOptions& options) {
  const auto found = offers(instance, options.defaultLimits);
  if (found.empty()) {
    fail(ErrorCode::noAdapter,
         "no WebGPU adapter was found; one needs a Vulkan, Metal or Direct3D 12 driver, or Mesa's "
         "lavapipe to run on the CPU");
  }
  std::vector<std::string> names;
  for (const Offer& offer : found) {
    const std::string& name = offer.info.name;
    if (lowerCase(name).find(lowerCase(options.adapter)) != std::string::npos) return offer;
    names.push_back(name);
  }
  fail(ErrorCode::noAdapter, "no adapter's name contains \"{}\"; the adapters are: {}",
       options.adapter, fmt::join(names, "; "));
}

}  // namespace

std::vector<AdapterInfo> listAdapters() {
  const Instance instance = implementation::createInstance();
  std::vector<AdapterInfo> list;
  for (const Offer& offer : offers(instance, false)) list.push_back(offer.info);
  return list;
}

AdapterInfo findAdapter(const OpenOptions& options) {
  return choose(implementation::createInstance(), options).info;
}

OpenDevice openDevice(const OpenOptions& options) {
  const Instance instance = implementation::createInstance();
  const Offer chosen = choose(instance, options);

  DeviceRequest request = recommendedRequest(chosen.adapter);
  if (options.defaultLimits) request.features.clear();
  WGPUDeviceDescriptor descriptor{};
  implementation::prepareDevice(descriptor, request.features);
  descriptor.requiredFeatureCount = request.features.size();
  descriptor.requiredFeatures = request.features.data();
  descriptor.requiredLimits = options.defaultLimits ? nullptr : &request.limits;
  // The next call reports a loss. Uncaptured errors are the program's own, and without a handler
  // wgpu-native would abort on them.
  descriptor.deviceLostCallbackInfo =
      callbackInfo<WGPUDeviceLostCallbackInfo>([](auto, auto, auto, void*, void*) {}, nullptr);
  descriptor.uncapturedErrorCallbackInfo.callback = [](auto, auto, WGPUStringView message, void*,
                                                       void*) {
    std::fputs(("WebGPU error: " + stringOf(message) + "\n").c_str(), stderr);
  };
  return {instance, chosen.adapter, requestDevice(instance, chosen.adapter, descriptor)};
}

Device requestDevice(WGPUInstance instance, WGPUAdapter adapter,
                     const WGPUDeviceDescriptor& descriptor) {
  Reply<Device> reply;
  const WGPUFuture future = wgpuAdapterRequestDevice(
      adapter, &descriptor,
      callbackInfo<WGPURequestDeviceCallbackInfo>(
          [](auto, WGPUDevice device, WGPUStringView message, void* to, void*) {
            Reply<Device>::deliver(to, Device(device), message);
          },
          &reply));
  await(reply, instance, future);
  if (reply.value == nullptr) {
    fail(ErrorCode::noAdapter, "the adapter gave no device: {}", reply.message);
  }
  return reply.value;
}

DeviceCaps capsOf(WGPUDevice device, WGPUAdapter adapter) {
  WGPULimits limits{};
  wgpuDeviceGetLimits(device, &limits);
  const HasFeature has = [&](WGPUFeatureName feature) {
    return wgpuDeviceHasFeature(device, feature) != 0;
  };
  return describe(adapter, device, has, limits);
}

}  // namespace gpu

DeviceRequest recommendedRequest(WGPUAdapter adapter) {
  DeviceRequest request{gpu::implementation::subgroupFeatures(), {}};
  request.features.push_back(WGPUFeatureName_ShaderF16);
  request.features.push_back(WGPUFeatureName_TimestampQuery);
  std::erase_if(request.features,
                [&](WGPUFeatureName feature) { return !wgpuAdapterHasFeature(adapter, feature); });
  wgpuAdapterGetLimits(adapter, &request.limits);
  request.limits.maxBufferSize = std::min(request.limits.maxBufferSize, gpu::kLargestBuffer);
  return request;
}

}  // namespace wgemm

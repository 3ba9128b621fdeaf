#include "runtime/implementation.h"

#include <array>
#include <map>
#include <memory>

#include "format/format.h"
#include "runtime/adapter_names.h"

#ifdef WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT  // Only Dawn's webgpu.h has it.

namespace wgemm::gpu::implementation {
namespace {

/// Subgroup matrices are an unsafe API, and quantized timestamps are too coarse to time a kernel.
WGPUChainedStruct* toggles() {
  static constexpr std::array kOn{"allow_unsafe_apis", "vulkan_enable_f16_on_nvidia"};
  static constexpr std::array kOff{"timestamp_quantization"};
  static WGPUDawnTogglesDescriptor descriptor{
      {nullptr, WGPUSType_DawnTogglesDescriptor}, kOn.size(), kOn.data(), kOff.size(), kOff.data()};
  return &descriptor.chain;
}

bool completed(WGPUInstance instance, WGPUFuture future) {
  WGPUFutureWaitInfo info{future, 0};
  wgpuInstanceWaitAny(instance, 1, &info, 0);
  return info.completed != 0;
}

std::vector<MatrixConfig> usableMatrices(std::span<const WGPUSubgroupMatrixConfig> offered) {
  const std::map<WGPUSubgroupMatrixComponentType, DType> types{
      {WGPUSubgroupMatrixComponentType_F32, DType::f32},
      {WGPUSubgroupMatrixComponentType_F16, DType::f16},
      {WGPUSubgroupMatrixComponentType_I8, DType::i8},
      {WGPUSubgroupMatrixComponentType_I32, DType::i32}};
  std::vector<MatrixConfig> configs;
  for (const auto& config : offered) {
    if (!types.contains(config.componentType) || !types.contains(config.resultComponentType))
      continue;
    const bool isOfBytes = types.at(config.componentType) == DType::i8;
    if (isOfBytes ? types.at(config.resultComponentType) != DType::i32
                  : !isFloat(types.at(config.componentType)))
      continue;
    configs.push_back({types.at(config.componentType), types.at(config.resultComponentType),
                       static_cast<int>(config.M), static_cast<int>(config.N),
                       static_cast<int>(config.K)});
  }
  return configs;
}

}  // namespace

Instance createInstance() {
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = toggles();
  return Instance(wgpuCreateInstance(&descriptor));
}

// The C API has no list, so this asks in each way that it can be asked.
std::vector<Adapter> enumerateAdapters(WGPUInstance instance) {
  std::vector<Adapter> adapters;
  for (const auto power : {WGPUPowerPreference_HighPerformance, WGPUPowerPreference_LowPower}) {
    WGPURequestAdapterOptions options{};
    options.nextInChain = toggles();
    options.powerPreference = power;
    Reply<Adapter> reply;
    const WGPUFuture future = wgpuInstanceRequestAdapter(
        instance, &options,
        callbackInfo<WGPURequestAdapterCallbackInfo>(
            [](auto, WGPUAdapter adapter, WGPUStringView message, void* to, void*) {
              Reply<Adapter>::deliver(to, Adapter(adapter), message);
            },
            &reply));
    await(reply, instance, future);
    if (reply.value != nullptr) adapters.push_back(reply.value);
  }
  return adapters;
}

std::vector<WGPUFeatureName> subgroupFeatures() {
  return {WGPUFeatureName_Subgroups, WGPUFeatureName_SubgroupSizeControl,
          WGPUFeatureName_ChromiumExperimentalSubgroupMatrix};
}

void prepareDevice(WGPUDeviceDescriptor& descriptor, std::vector<WGPUFeatureName>& features) {
  descriptor.nextInChain = toggles();
  features.push_back(WGPUFeatureName_ImplicitDeviceSynchronization);
}

void describe(WGPUAdapter adapter, WGPUDevice device, const HasFeature& has, DeviceCaps& caps) {
  caps.implementation = "dawn";
  caps.subgroups = has(WGPUFeatureName_Subgroups);
  caps.subgroupSizeControl = has(WGPUFeatureName_SubgroupSizeControl);
  caps.subgroupMatrix = has(WGPUFeatureName_ChromiumExperimentalSubgroupMatrix);

  WGPUAdapterPropertiesSubgroupMatrixConfigs matrices{};
  matrices.chain.sType = WGPUSType_AdapterPropertiesSubgroupMatrixConfigs;
  WGPUAdapterInfo info{};
  if (caps.subgroupMatrix) info.nextInChain = &matrices.chain;
  const auto known = adapter ? Adapter::share(adapter) : Adapter(wgpuDeviceGetAdapter(device));
  if (wgpuAdapterGetInfo(known, &info) != WGPUStatus_Success) return;
  readNames(info, caps);
  if (caps.vendor.empty()) caps.vendor = stringOf(info.vendor);
  caps.subgroupMinSize = static_cast<int>(info.subgroupMinSize);
  caps.subgroupMaxSize = static_cast<int>(info.subgroupMaxSize);
  if (caps.subgroupMatrix) {
    caps.matrixConfigs = usableMatrices({matrices.configs, matrices.configCount});
    wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers(matrices);
  }
  wgpuAdapterInfoFreeMembers(info);
}

void poll(WGPUInstance instance, WGPUFuture future, WGPUDevice /*device*/) {
  completed(instance, future);
}

// A lost device reports no errors at all.
bool isLost(const Gpu& gpu, std::string_view /*error*/) {
  return completed(gpu.instance, wgpuDeviceGetLostFuture(gpu.device));
}

bool isOutOfMemory(std::string_view /*error*/) { return false; }

double nanosecondsPerTick(WGPUQueue /*queue*/) { return 1; }

PendingPipeline startPipeline(const Gpu& gpu, const PipelineParts& parts, Worker* /*worker*/) {
  using Shared = std::shared_ptr<Reply<ComputePipeline>>;
  const auto reply = std::make_shared<Reply<ComputePipeline>>();
  const auto descriptor = parts.descriptor();
  // The callback has a share of its own, as it may outlive everyone who waits for it.
  const WGPUFuture future = wgpuDeviceCreateComputePipelineAsync(
      gpu.device, &descriptor,
      callbackInfo<WGPUCreateComputePipelineAsyncCallbackInfo>(
          [](auto, WGPUComputePipeline pipeline, WGPUStringView message, void* to, void*) {
            const std::unique_ptr<Shared> share(static_cast<Shared*>(to));
            Reply<ComputePipeline>::deliver(share->get(), ComputePipeline(pipeline), message);
          },
          new Shared(reply)));
  return [gpu, future, reply]() -> ComputePipeline {
    poll(gpu.instance, future);
    if (!reply->arrived) return {};
    gpu.requireAlive("compile a shader");
    if (reply->value == nullptr) throw Error(ErrorCode::compileFailed, reply->message);
    return reply->value;
  };
}

}  // namespace wgemm::gpu::implementation

#else  // wgpu-native

#if __has_include(<webgpu/wgpu.h>)
#include <webgpu/wgpu.h>
#else
#include <wgpu.h>
#endif

namespace wgemm::gpu::implementation {

constexpr auto kSubgroups = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);

Instance createInstance() {
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;  // Not GL, which is below WebGPU's limits.
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  return Instance(wgpuCreateInstance(&descriptor));
}

std::vector<Adapter> enumerateAdapters(WGPUInstance instance) {
  std::vector<WGPUAdapter> adapters(wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr));
  wgpuInstanceEnumerateAdapters(instance, nullptr, adapters.data());
  return {adapters.begin(), adapters.end()};
}

std::vector<WGPUFeatureName> subgroupFeatures() { return {kSubgroups}; }

void prepareDevice(WGPUDeviceDescriptor& /*descriptor*/,
                   std::vector<WGPUFeatureName>& /*features*/) {}

void describe(WGPUAdapter adapter, WGPUDevice /*device*/, const HasFeature& has, DeviceCaps& caps) {
  caps.implementation = "wgpu-native";
  caps.subgroups = has(kSubgroups);
  WGPUAdapterInfo info{};
  if (adapter == nullptr || wgpuAdapterGetInfo(adapter, &info) != WGPUStatus_Success) return;
  readNames(info, caps);
  wgpuAdapterInfoFreeMembers(info);
}

// Callbacks that do not wait for the GPU have run by the time their call returns.
void poll(WGPUInstance /*instance*/, WGPUFuture /*future*/, WGPUDevice device) {
  if (device != nullptr) wgpuDevicePoll(device, 0, nullptr);
}

// Both come as validation errors, and only their text tells them from the others.
bool isLost(const Gpu& /*gpu*/, std::string_view error) {
  return error.find("device is lost") != std::string_view::npos;
}
bool isOutOfMemory(std::string_view error) {
  return error.find("Not enough memory") != std::string_view::npos;
}

double nanosecondsPerTick(WGPUQueue queue) { return wgpuQueueGetTimestampPeriod(queue); }

PendingPipeline startPipeline(const Gpu& gpu, const PipelineParts& parts, Worker* worker) {
  const auto reply = std::make_shared<Reply<ComputePipeline>>();
  const auto create = [device = gpu.device, parts, reply] {
    const auto descriptor = parts.descriptor();
    Reply<ComputePipeline>::deliver(
        reply.get(), ComputePipeline(wgpuDeviceCreateComputePipeline(device, &descriptor)), {});
  };
  // The worker opens no error scope: it would be the whole device's, and would swallow the errors
  // of the caller's threads or be popped by them. Using the pipeline shows whether it is valid.
  if (worker != nullptr) {
    worker->post(create);
  } else {
    gpu.checked("compile a shader", create, ErrorCode::compileFailed);
  }
  return [gpu, reply]() -> ComputePipeline {
    if (!reply->arrived) return {};
    gpu.requireAlive("compile a shader");
    const auto use = [&] {
      const BindGroupLayout layout(wgpuComputePipelineGetBindGroupLayout(reply->value, 0));
    };
    gpu.checked("compile a shader", use, ErrorCode::compileFailed);
    return reply->value;
  };
}

}  // namespace wgemm::gpu::implementation

#endif

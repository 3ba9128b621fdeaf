#include "runtime/implementation.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <thread>
#include <utility>

#include "format/format.h"
#include "runtime/adapter_names.h"
#include "support/fail.h"

// How to wait, in a page and in a native program.
#ifdef __EMSCRIPTEN__

#include <emscripten/emscripten.h>
#include <emscripten/eventloop.h>
#include <emscripten/promise.h>

#ifndef WGPU_EMSCRIPTEN_SURFACE_SOURCE_CANVAS_HTML_SELECTOR_INIT
#error "This webgpu.h is not emdawnwebgpu's. See docs/platforms.md for the flags."
#endif

namespace wgemm::gpu::implementation {
namespace {

thread_local em_promise_t endOfPause = nullptr;
thread_local bool isTimerSet = false;

void requireWaits() {
  if (emscripten_has_asyncify() != 0) return;
  failInvalid(
      "this call waits for the browser; expected a program linked with -sJSPI or -sASYNCIFY");
}

void onTimer(void* /*userdata*/) {
  isTimerSet = false;
  wake();
}

}  // namespace

bool isInBrowser() { return true; }

// A device that was imported from JavaScript may belong to no instance, and so cannot be polled.
WGPUCallbackMode callbackMode() { return WGPUCallbackMode_AllowSpontaneous; }

// A timer alone would take 4 ms, or a second in a hidden tab. It is here for what no reply ends.
void pause(std::chrono::steady_clock::duration /*waited*/) {
  requireWaits();
  if (endOfPause == nullptr) endOfPause = emscripten_promise_create();
  if (!std::exchange(isTimerSet, true)) emscripten_set_timeout(onTimer, 4, nullptr);
  static_cast<void>(emscripten_promise_await(endOfPause));
}

void wake() {
  if (endOfPause == nullptr) return;
  emscripten_promise_resolve(endOfPause, EM_PROMISE_FULFILL, nullptr);
  emscripten_promise_destroy(std::exchange(endOfPause, nullptr));
}

}  // namespace wgemm::gpu::implementation

#else

namespace wgemm::gpu::implementation {

bool isInBrowser() { return false; }

WGPUCallbackMode callbackMode() { return WGPUCallbackMode_AllowProcessEvents; }

// Each sleep is a small share of the time waited so far, which keeps short waits short and long
// ones off the CPU.
void pause(std::chrono::steady_clock::duration waited) {
  using namespace std::chrono_literals;
  if (waited < 500us) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(std::min<decltype(waited)>(waited / 64, 2ms));
  }
}

void wake() {}

}  // namespace wgemm::gpu::implementation

#endif

// What emdawnwebgpu and native Dawn do not share.
#if defined(__EMSCRIPTEN__)

// clang-format off
EM_JS_DEPS(wgemm, "$WebGPU");
// wgpuDeviceGetLostFuture refuses a device that was imported from JavaScript.
EM_JS(bool, wgemm_is_lost, (double handle), {
  const device = WebGPU.getJsObject(handle);
  if (!("wgemmIsLost" in device)) {
    device["wgemmIsLost"] = false;
    device["lost"].then(() => { device["wgemmIsLost"] = true; });
  }
  return device["wgemmIsLost"];
});
EM_JS(bool, wgemm_is_chromium, (), { return navigator.userAgent.includes("Chrome/"); });
EM_JS(bool, wgemm_is_windows, (), { return /^Win/.test(navigator.platform); });
EM_JS(bool, wgemm_is_apple, (), { return /^(Mac|iP)/.test(navigator.platform); });
EM_JS(bool, wgemm_is_linux, (), { return /^Linux/.test(navigator.platform); });
// clang-format on

namespace wgemm::gpu::implementation {
namespace {

WGPUChainedStruct* toggles() { return nullptr; }

WGPUStatus getInfo(WGPUAdapter adapter, WGPUDevice device, WGPUAdapterInfo& info) {
  return adapter ? wgpuAdapterGetInfo(adapter, &info) : wgpuDeviceGetAdapterInfo(device, &info);
}

/// As js/src/adapter_names.ts does, so that a tuning table serves both. WebGPU hides the backend.
void nameImplementation(DeviceCaps& caps) {
  caps.implementation = wgemm_is_chromium() ? "dawn" : "";
  if (wgemm_is_windows()) caps.backend = "d3d12";
  if (wgemm_is_apple()) caps.backend = "metal";
  if (wgemm_is_linux()) caps.backend = "vulkan";
}

}  // namespace

Instance createInstance() {
  requireWaits();  // Before a request is made whose reply would outlive its caller.
  return Instance(wgpuCreateInstance(nullptr));
}

void prepareDevice(WGPUDeviceDescriptor& /*descriptor*/,
                   std::vector<WGPUFeatureName>& /*features*/) {}

void poll(WGPUInstance /*instance*/, WGPUFuture /*future*/, WGPUDevice /*device*/) {}

bool isLost(const Gpu& gpu, std::string_view /*error*/) {
  const WGPUDevice device = gpu.device;
  return wgemm_is_lost(static_cast<double>(reinterpret_cast<std::uintptr_t>(device)));
}

}  // namespace wgemm::gpu::implementation

#elif defined(WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT)  // Only native Dawn's webgpu.h has it.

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

WGPUStatus getInfo(WGPUAdapter adapter, WGPUDevice device, WGPUAdapterInfo& info) {
  const auto known = adapter ? Adapter::share(adapter) : Adapter(wgpuDeviceGetAdapter(device));
  return wgpuAdapterGetInfo(known, &info);
}

void nameImplementation(DeviceCaps& caps) { caps.implementation = "dawn"; }

}  // namespace

Instance createInstance() {
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = toggles();
  return Instance(wgpuCreateInstance(&descriptor));
}

void prepareDevice(WGPUDeviceDescriptor& descriptor, std::vector<WGPUFeatureName>& features) {
  descriptor.nextInChain = toggles();
  features.push_back(WGPUFeatureName_ImplicitDeviceSynchronization);
}

void poll(WGPUInstance instance, WGPUFuture future, WGPUDevice /*device*/) {
  completed(instance, future);
}

// A lost device reports no errors at all.
bool isLost(const Gpu& gpu, std::string_view /*error*/) {
  return completed(gpu.instance, wgpuDeviceGetLostFuture(gpu.device));
}

}  // namespace wgemm::gpu::implementation

#endif

// What they share, and then wgpu-native.
#if defined(__EMSCRIPTEN__) || defined(WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT)

namespace wgemm::gpu::implementation {
namespace {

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

void describe(WGPUAdapter adapter, WGPUDevice device, const HasFeature& has, DeviceCaps& caps) {
  caps.subgroups = has(WGPUFeatureName_Subgroups);
  caps.subgroupSizeControl = has(WGPUFeatureName_SubgroupSizeControl);
  caps.subgroupMatrix = has(WGPUFeatureName_ChromiumExperimentalSubgroupMatrix);

  WGPUAdapterPropertiesSubgroupMatrixConfigs matrices{};
  matrices.chain.sType = WGPUSType_AdapterPropertiesSubgroupMatrixConfigs;
  WGPUAdapterInfo info{};
  if (caps.subgroupMatrix) info.nextInChain = &matrices.chain;
  const bool isKnown = getInfo(adapter, device, info) == WGPUStatus_Success;
  if (isKnown) readNames(info, caps);
  nameImplementation(caps);
  if (!isKnown) return;
  if (caps.vendor.empty()) caps.vendor = stringOf(info.vendor);
  caps.subgroupMinSize = static_cast<int>(info.subgroupMinSize);
  caps.subgroupMaxSize = static_cast<int>(info.subgroupMaxSize);
  if (caps.subgroupMatrix) {
    caps.matrixConfigs = usableMatrices({matrices.configs, matrices.configCount});
    wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers(matrices);
  }
  wgpuAdapterInfoFreeMembers(info);
}

bool isOutOfMemory(std::string_view /*error*/) { return false; }

double nanosecondsPerTick(WGPUQueue /*queue*/) { return 1; }

PendingPipeline startPipeline(const Gpu& gpu, const PipelineParts& parts, Worker* /*worker*/) {
  const auto reply = std::make_shared<Reply<ComputePipeline>>();
  const auto descriptor = parts.descriptor();
  const WGPUFuture future = wgpuDeviceCreateComputePipelineAsync(
      gpu.device, &descriptor,
      callbackInfo<WGPUCreateComputePipelineAsyncCallbackInfo>(
          [](auto, WGPUComputePipeline pipeline, WGPUStringView message, void* to, void*) {
            Reply<ComputePipeline>::deliverShared(to, ComputePipeline(pipeline), message);
          },
          Reply<ComputePipeline>::share(reply)));
  return [gpu, future, reply]() -> ComputePipeline {
    poll(gpu.instance, future);
    if (!reply->arrived) return {};
    gpu.requireAlive("compile a shader");
    if (reply->value == nullptr) throw Error(ErrorCode::compileFailed, reply->message);
    return reply->value;
  };
}

}  // namespace wgemm::gpu::implementation

#else  // wgpu-native, 27 to 29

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

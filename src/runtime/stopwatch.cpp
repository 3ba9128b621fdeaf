#include "runtime/stopwatch.h"

#include <array>
#include <chrono>
#include <cstring>
#include <type_traits>

#include "runtime/implementation.h"

namespace wgemm::gpu {
namespace {

using Ticks = std::array<std::uint64_t, 2>;

}  // namespace

Stopwatch::Stopwatch(const Gpu& gpu)
    : gpu_(gpu),
      resolved_(
          gpu.createBuffer(sizeof(Ticks), WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc)) {
  if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_TimestampQuery)) return;
  WGPUQuerySetDescriptor descriptor{};
  descriptor.type = WGPUQueryType_Timestamp;
  descriptor.count = 2;
  gpu.checked("create timestamp queries",
              [&] { queries_ = QuerySet(wgpuDeviceCreateQuerySet(gpu.device, &descriptor)); });
}

PassTime Stopwatch::time(const Record& record) const {
  // Encoding is the CPU's work, so it is over before the clock starts.
  const CommandBuffer commands = gpu_.encode([&](WGPUCommandEncoder encoder) {
    WGPUComputePassDescriptor descriptor{};
    // The two implementations name this type differently.
    std::remove_cvref_t<decltype(*descriptor.timestampWrites)> writes{};
    writes.querySet = queries_;
    writes.endOfPassWriteIndex = 1;
    if (hasTimestamps()) descriptor.timestampWrites = &writes;
    const ComputePassEncoder pass(wgpuCommandEncoderBeginComputePass(encoder, &descriptor));
    record(pass);
    wgpuComputePassEncoderEnd(pass);
    if (hasTimestamps()) wgpuCommandEncoderResolveQuerySet(encoder, queries_, 0, 2, resolved_, 0);
  });
  const auto start = std::chrono::steady_clock::now();
  gpu_.submitEncoded(commands);
  // Without timestamps this reads zeros, and is the wait.
  Ticks ticks{};
  std::memcpy(ticks.data(), gpu_.read(resolved_, sizeof(Ticks)).data(), sizeof(Ticks));
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  const auto counted = static_cast<double>(ticks[1] > ticks[0] ? ticks[1] - ticks[0] : 0);
  return {wall.count(), counted * 1e-9 * implementation::nanosecondsPerTick(gpu_.queue)};
}

}  // namespace wgemm::gpu

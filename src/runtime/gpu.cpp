#include "runtime/gpu.h"

#include <algorithm>
#include <array>
#include <map>
#include <new>

#include "runtime/error_scopes.h"
#include "runtime/implementation.h"
#include "support/arithmetic.h"
#include "support/fail.h"

namespace wgemm::gpu {
namespace {

std::shared_ptr<std::recursive_mutex> mutexOf(WGPUDevice device) {
  static std::mutex guard;
  static std::map<WGPUDevice, std::weak_ptr<std::recursive_mutex>> mutexes;
  const std::lock_guard lock(guard);
  std::erase_if(mutexes, [](const auto& entry) { return entry.second.expired(); });
  auto mutex = mutexes[device].lock();
  if (!mutex) mutexes[device] = mutex = std::make_shared<std::recursive_mutex>();
  return mutex;
}

/// lavapipe reports success when the system refuses it memory, and crashes at the first use. So
/// the same amount is asked for here first, where a refusal can be seen.
void requireHostMemory(const Gpu& gpu, std::size_t bytes, std::string_view what) {
  // The margin is for what follows: small buffers are carved from blocks of up to this size.
  constexpr std::size_t kLargestBlock = 512 << 20;
  constexpr std::size_t kWorthAsking = 1 << 20;
  if (!gpu.usesHostMemory || bytes < kWorthAsking) return;
  void* memory = ::operator new(bytes + std::min(bytes, kLargestBlock), std::nothrow);
  if (memory == nullptr) {
    fail(ErrorCode::outOfMemory, "cannot {} {} bytes: the host is out of memory", what, bytes);
  }
  ::operator delete(memory);
}

}  // namespace

Gpu::Gpu(WGPUInstance borrowedInstance, WGPUDevice borrowedDevice, const DeviceCaps& caps)
    : instance(Instance::share(borrowedInstance)),
      device(Device::share(borrowedDevice)),
      queue(wgpuDeviceGetQueue(borrowedDevice)),
      mutex(mutexOf(borrowedDevice)),
      usesHostMemory(caps.architecture == "software" && !implementation::isInBrowser()) {}

Gpu Gpu::withoutWaits() const {
  Gpu copy = *this;
  copy.opensScopes = !implementation::isInBrowser();
  return copy;
}

void Gpu::checked(std::string_view what, const std::function<void()>& calls,
                  ErrorCode refusal) const {
  const std::lock_guard lock(*mutex);
  if (!opensScopes) {
    calls();
    failIfLost(what);
    return;
  }
  const ErrorScopes scopes(*this, calls);
  waitUntil([&] { return scopes.passed(*this, what, refusal); });
}

void Gpu::failIfLost(std::string_view what, std::string_view error) const {
  if (implementation::isLost(*this, error)) {
    fail(ErrorCode::deviceLost, "cannot {}: the device is lost", what);
  }
}

// wgpu-native tells of a lost device only when a resource is created on it.
void Gpu::requireAlive(std::string_view what) const {
  WGPUBufferDescriptor empty{};
  empty.usage = WGPUBufferUsage_CopyDst;
  withoutWaits().checked(what, [&] { const Buffer probe(wgpuDeviceCreateBuffer(device, &empty)); });
}

Buffer Gpu::createBuffer(std::int64_t bytes) const {
  return createBuffer(bytes,
                      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
}

Buffer Gpu::createBuffer(std::int64_t bytes, WGPUBufferUsage usage) const {
  WGPUBufferDescriptor descriptor{};
  descriptor.label = viewOf("wgemm");
  descriptor.usage = usage;
  descriptor.size = static_cast<std::uint64_t>(roundUp(std::max<std::int64_t>(bytes, 1), 4));
  WGPULimits limits{};
  wgpuDeviceGetLimits(device, &limits);
  if (descriptor.size > limits.maxBufferSize) {
    fail(ErrorCode::limitExceeded, "a buffer of {} bytes is needed, but maxBufferSize is {}", bytes,
         limits.maxBufferSize);
  }
  requireHostMemory(*this, descriptor.size, "allocate");
  Buffer buffer;
  checked(fmt::format("allocate {} bytes", bytes),
          [&] { buffer = Buffer(wgpuDeviceCreateBuffer(device, &descriptor)); });
  return buffer;
}

Buffer Gpu::upload(std::span<const std::byte> data) const {
  Buffer buffer = createBuffer(std::ssize(data));
  write(buffer, data);
  return buffer;
}

void Gpu::write(WGPUBuffer buffer, std::span<const std::byte> data, std::int64_t offset) const {
  const auto start = static_cast<std::uint64_t>(offset);
  requireHostMemory(*this, data.size(), "upload");  // For the queue's staging buffer.
  // Dawn of August 2026 aborts on a write of over 4 MiB that is no multiple of 8 bytes.
  const std::size_t whole = data.size() / 8 * 8;
  std::array<std::byte, 8> tail{};
  std::ranges::copy(data.subspan(whole), tail.begin());
  const auto tailBytes = static_cast<std::size_t>(roundUp(std::ssize(data) % 8, 4));
  checked("write a buffer", [&] {
    if (whole > 0) wgpuQueueWriteBuffer(queue, buffer, start, data.data(), whole);
    if (tailBytes > 0) wgpuQueueWriteBuffer(queue, buffer, start + whole, tail.data(), tailBytes);
  });
}

std::vector<std::byte> Gpu::read(WGPUBuffer buffer, std::int64_t bytes) const {
  const PendingRead pending = startRead(buffer, bytes);
  std::optional<std::vector<std::byte>> data;
  waitUntil([&] { return (data = pending()).has_value(); });
  return std::move(data).value_or(std::vector<std::byte>{});
}

PendingRead Gpu::startRead(WGPUBuffer buffer, std::int64_t bytes) const {
  const Buffer staging = createBuffer(bytes, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  const auto size = static_cast<std::size_t>(wgpuBufferGetSize(staging));
  submitCommands([&](WGPUCommandEncoder encoder) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, size);
  });

  const auto mapped = std::make_shared<Reply<bool>>();
  const auto deliver = [](WGPUMapAsyncStatus status, WGPUStringView message, void* to, void*) {
    Reply<bool>::deliverShared(to, status == WGPUMapAsyncStatus_Success, message);
  };
  WGPUFuture future{};
  checked("read a buffer", [&] {
    future = wgpuBufferMapAsync(
        staging, WGPUMapMode_Read, 0, size,
        callbackInfo<WGPUBufferMapCallbackInfo>(deliver, Reply<bool>::share(mapped)));
  });

  return [gpu = *this, staging, size, bytes, mapped,
          future]() -> std::optional<std::vector<std::byte>> {
    implementation::poll(gpu.instance, future, gpu.device);
    if (!mapped->arrived) return std::nullopt;
    gpu.requireAlive("read a buffer");
    const void* range = mapped->value ? wgpuBufferGetConstMappedRange(staging, 0, size) : nullptr;
    if (range == nullptr) {
      fail(ErrorCode::outOfMemory, "cannot map {} bytes to read them: {}", size, mapped->message);
    }
    const auto* first = static_cast<const std::byte*>(range);
    std::vector data(first, first + bytes);
    wgpuBufferUnmap(staging);  // Nothing else frees emdawnwebgpu's copy of the range.
    return data;
  };
}

void Gpu::submitCommands(const std::function<void(WGPUCommandEncoder)>& record) const {
  const std::lock_guard lock(*mutex);
  submitEncoded(encode(record));
}

CommandBuffer Gpu::encode(const std::function<void(WGPUCommandEncoder)>& record) const {
  CommandBuffer commands;
  checked("record commands", [&] {
    const CommandEncoder encoder(wgpuDeviceCreateCommandEncoder(device, nullptr));
    record(encoder);
    commands = CommandBuffer(wgpuCommandEncoderFinish(encoder, nullptr));
  });
  return commands;
}

void Gpu::submitEncoded(WGPUCommandBuffer commands) const {
  checked("submit commands", [&] { wgpuQueueSubmit(queue, 1, &commands); });
}

void Gpu::submit(const Record& record) const {
  submitCommands([&](WGPUCommandEncoder encoder) {
    const ComputePassEncoder pass(wgpuCommandEncoderBeginComputePass(encoder, nullptr));
    record(pass);
    wgpuComputePassEncoderEnd(pass);
  });
}

void Gpu::submit(const BoundOp& bound) const {
  for (std::size_t i = 0; i < bound.dispatchCount(); ++i) {
    submit([&](WGPUComputePassEncoder pass) { bound.encode(pass, i); });
  }
}

// Unlike onSubmittedWorkDone, a read tells work that was done from work that was lost.
void Gpu::wait() const { static_cast<void>(read(createBuffer(4), 4)); }

}  // namespace wgemm::gpu

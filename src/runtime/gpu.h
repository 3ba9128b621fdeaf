// Buffers and submits, for the one-call helpers, the command line and the tests.
// Everything here throws `Error`, and lets no error reach the device's own scopes or handlers, but
// see `withoutWaits`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/handle.h"

namespace wgemm::gpu {

/// Records work into a compute pass.
using Record = std::function<void(WGPUComputePassEncoder)>;

/// Polls once, and gives nothing until the bytes are there. It gives them only once.
using PendingRead = std::function<std::optional<std::vector<std::byte>>()>;

/// A device with its instance and its queue. Cheap to copy.
struct Gpu {
  Gpu(WGPUInstance borrowedInstance, WGPUDevice borrowedDevice, const DeviceCaps& caps = {});
  explicit Gpu(const Context& context)
      : Gpu(context.instance(), context.device(), context.caps()) {}

  /// For calls that must not block, such as `bind`. A browser answers an error scope only in a
  /// later turn of its event loop, so there this copy opens none, and errors are the device's to
  /// report.
  [[nodiscard]] Gpu withoutWaits() const;

  /// Zeros, for storage and copies. The size is rounded up to 4 bytes, and is never 0.
  [[nodiscard]] Buffer createBuffer(std::int64_t bytes) const;
  [[nodiscard]] Buffer createBuffer(std::int64_t bytes, WGPUBufferUsage usage) const;
  /// A buffer as from `createBuffer` that begins with `data`.
  [[nodiscard]] Buffer upload(std::span<const std::byte> data) const;
  /// Overwrites part of a buffer; the rest of the last word becomes zero.
  void write(WGPUBuffer buffer, std::span<const std::byte> data, std::int64_t offset = 0) const;
  /// Waits for all submitted work, and returns the buffer's first `bytes` bytes.
  [[nodiscard]] std::vector<std::byte> read(WGPUBuffer buffer, std::int64_t bytes) const;
  /// The same, without waiting.
  [[nodiscard]] PendingRead startRead(WGPUBuffer buffer, std::int64_t bytes) const;

  /// Records one pass and submits it, without waiting.
  void submit(const Record& record) const;
  /// Submits each dispatch by itself, so that none meets the GPU's watchdog. Does not wait.
  void submit(const BoundOp& bound) const;
  /// Submits whatever `record` puts in the encoder, without waiting.
  void submitCommands(const std::function<void(WGPUCommandEncoder)>& record) const;
  /// The two halves of `submitCommands`: wgpu-native aborts on a submit that is not valid.
  [[nodiscard]] CommandBuffer encode(const std::function<void(WGPUCommandEncoder)>& record) const;
  void submitEncoded(WGPUCommandBuffer commands) const;
  /// Waits for all submitted work.
  void wait() const;

  /// Makes WebGPU calls with `mutex` held and inside error scopes, and throws what they report:
  /// a lost device, a failed allocation, or else `refusal`. `what` completes "cannot ...".
  void checked(std::string_view what, const std::function<void()>& calls,
               ErrorCode refusal = ErrorCode::internal) const;
  /// Throws if the device is lost. It never waits.
  void requireAlive(std::string_view what) const;
  /// The same, just after other calls, of which `error` is the report.
  void failIfLost(std::string_view what, std::string_view error = {}) const;

  Instance instance;
  Device device;
  Queue queue;
  /// One for each device. wgpu-native's error scopes belong to the device and not to a thread, so
  /// two threads must not have one open at once.
  std::shared_ptr<std::recursive_mutex> mutex;
  bool usesHostMemory;  ///< The device is the CPU, and allocates in this process.
  bool opensScopes = true;
};

}  // namespace wgemm::gpu

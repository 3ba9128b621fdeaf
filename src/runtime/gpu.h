// Buffers, submits and timing, for the one-call helpers, the command line and the tests.
// Everything here throws `Error`, and lets no error reach the device's own scopes or handlers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/handle.h"

namespace wgemm::gpu {

/// Records work into a compute pass.
using Record = std::function<void(WGPUComputePassEncoder)>;

/// A device with its instance and its queue. Cheap to copy.
struct Gpu {
  Gpu(WGPUInstance borrowedInstance, WGPUDevice borrowedDevice);
  explicit Gpu(const Context& context) : Gpu(context.instance(), context.device()) {}

  /// Zeros, for storage and copies. The size is rounded up to 4 bytes, and is never 0.
  [[nodiscard]] Buffer createBuffer(std::int64_t bytes) const;
  [[nodiscard]] Buffer createBuffer(std::int64_t bytes, WGPUBufferUsage usage) const;
  /// A buffer as from `createBuffer` that begins with `data`.
  [[nodiscard]] Buffer upload(std::span<const std::byte> data) const;
  /// Overwrites the start of a buffer; the rest of the last word becomes zero.
  void write(WGPUBuffer buffer, std::span<const std::byte> data) const;
  /// Waits for all submitted work, and returns the buffer's first `bytes` bytes.
  [[nodiscard]] std::vector<std::byte> read(WGPUBuffer buffer, std::int64_t bytes) const;

  /// Records one pass and submits it, without waiting.
  void submit(const Record& record) const;
  /// Submits each dispatch by itself, so that none meets the GPU's watchdog. Does not wait.
  void submit(const BoundOp& bound) const;
  /// Waits for all submitted work.
  void wait() const;

  Instance instance;
  Device device;
  Queue queue;
};

struct TimingOptions {
  double warmUpSeconds = 0.2;  ///< A GPU's clocks take a while to rise. There is always one run.
  double seconds = 0.5;        ///< Sampling stops after this long, once it has `minSamples`.
  int minSamples = 3;
  int maxSamples = 101;
};

/// Seconds for one run of the recorded work.
struct Timing {
  double median = 0;
  double fastest = 0;
  int samples = 0;
  int runsPerSample = 0;    ///< Short work is recorded several times in one pass.
  bool timestamps = false;  ///< From timestamp queries, or else from the wall clock.
};

/// `record` is called for each run, so it may rotate through several bound operations.
Timing time(const Gpu& gpu, const Record& record, const TimingOptions& options = {});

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

}  // namespace wgemm::gpu

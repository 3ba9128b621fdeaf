// The GPU memory that a context lends to its bound operations.
#pragma once

#include "runtime/parameter_pool.h"

namespace wgemm::gpu {

/// Thread-safe. It lives as long as the context, or anything that the context has made.
class Pools {
 public:
  explicit Pools(const Gpu& device) : gpu(device.withoutWaits()) {}

  std::unique_ptr<ParameterLease> place(std::span<const std::uint32_t> parameters);
  /// Returns the scratch that operations without one share, grown to at least this size.
  Buffer scratch(std::int64_t bytes);

  void destroy();
  /// Throws once it is destroyed.
  void requireAlive() const;

  const Gpu gpu;

 private:
  ParameterPool parameters_;
  Buffer scratch_;
  std::int64_t scratchBytes_ = 0;
  std::atomic<bool> isDestroyed_ = false;
};

}  // namespace wgemm::gpu

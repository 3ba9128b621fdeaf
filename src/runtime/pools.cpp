#include "runtime/pools.h"

#include <algorithm>

#include "plan/ranking.h"
#include "support/fail.h"

namespace wgemm::gpu {

std::unique_ptr<ParameterLease> Pools::place(std::span<const std::uint32_t> parameters) {
  const std::lock_guard lock(*gpu.mutex);
  requireAlive();
  return parameters_.place(gpu, parameters);
}

Buffer Pools::scratch(std::int64_t bytes) {
  const std::lock_guard lock(*gpu.mutex);
  if (bytes > scratchBytes_) {
    // Doubling keeps a size that grows step by step from allocating at each.
    const std::int64_t grown = std::max(bytes, std::min(2 * scratchBytes_, kMostPartialSumBytes));
    scratch_ = gpu.createBuffer(grown, WGPUBufferUsage_Storage);
    scratchBytes_ = grown;
  }
  return scratch_;
}

void Pools::destroy() {
  const std::lock_guard lock(*gpu.mutex);
  isDestroyed_ = true;
  parameters_ = ParameterPool();
  scratch_ = {};
  scratchBytes_ = 0;
}

void Pools::requireAlive() const {
  if (isDestroyed_) failInvalid("the Context has been destroyed");
}

}  // namespace wgemm::gpu

// Where bound operations keep their uniform parameters. js/src/parameter_pool.ts is its twin.
//
// A write to the queue takes effect before everything that is submitted later, and the library
// never learns when its caller submits. So parameters that a recorded dispatch may still read are
// never overwritten. They are appended to a page, where equal ones share a place, and the page is
// written again only once each of its holders has been destroyed or has never been encoded. Any
// other page is left to WebGPU, which frees it after its last use.
#pragma once

#include <atomic>
#include <unordered_map>

#include "runtime/gpu.h"

namespace wgemm::gpu {

struct ParameterPage {
  Buffer buffer;
  std::atomic<int> holders = 0;
  std::atomic<bool> mayBeRead = false;  ///< By a dispatch that is recorded and not submitted.
};

/// Holds one stage's parameters in their page.
class ParameterLease {
 public:
  ParameterLease(std::shared_ptr<ParameterPage> page, std::int64_t offset);
  ParameterLease(const ParameterLease&) = delete;
  ParameterLease& operator=(const ParameterLease&) = delete;
  ~ParameterLease();

  const std::shared_ptr<ParameterPage> page;
  const std::int64_t offset;
  /// Set by `encode`, and cleared by `destroy`, whose caller has submitted it all.
  std::atomic<bool> isRecorded = false;
};

/// The device's mutex guards it.
class ParameterPool {
 public:
  /// It holds 16,384 stages of one dispatch.
  static constexpr std::int64_t kPageBytes = 4 << 20;

  explicit ParameterPool(std::int64_t pageBytes = kPageBytes) : pageBytes_(pageBytes) {}

  std::unique_ptr<ParameterLease> place(const Gpu& gpu, std::span<const std::uint32_t> words);

 private:
  void turnPage(const Gpu& gpu);

  std::int64_t pageBytes_;
  std::shared_ptr<ParameterPage> current_, previous_;
  std::int64_t used_ = 0;
  std::unordered_map<std::string, std::int64_t> offsets_;  ///< In the current page, by content.
};

/// For parameters, which empty inputs are also bound to.
Buffer createParameterBuffer(const Gpu& gpu, std::int64_t bytes);

}  // namespace wgemm::gpu

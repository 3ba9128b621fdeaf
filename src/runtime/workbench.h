// Random operands on the GPU, on which any number of kernels are verified and timed.
#pragma once

#include "runtime/gpu.h"
#include "tune/workload.h"

namespace wgemm::gpu {

class Workbench {
 public:
  Workbench(Gpu gpu, Workload workload);

  /// `op` is compiled for the workload's problem. A wrong result is not timed.
  Measurement measure(const Op& op, double seconds, std::int64_t samples);
  /// Repeats the kernel that was last found right until `pending` is ready. A GPU that idles while
  /// kernels compile lowers its clocks, by as much as four times.
  void keepBusyUntil(const PendingOp& pending) const;

 private:
  [[nodiscard]] std::vector<BoundOp> bindCopies(const Op& op, WGPUBuffer out);
  [[nodiscard]] Verification check(WGPUBuffer out, std::int64_t samples) const;

  Gpu gpu_;
  Workload workload_;
  Operands<std::vector<std::byte>> data_;
  std::vector<Operands<Buffer>> copies_;
  std::vector<std::vector<Buffer>> parts_;  ///< For each copy: b's buffers, if it has several.
  std::optional<BoundOp> lastRight_;
  double lastSeconds_ = 0;
  std::vector<PackedWeights> packed_;  ///< One for each copy, once an operation has packed them.
};

}  // namespace wgemm::gpu

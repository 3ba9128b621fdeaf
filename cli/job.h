// A compiled operation on data from host memory.
#pragma once

#include "runtime/gpu.h"

namespace wgemm::cli {

class Job {
 public:
  /// Uploads the inputs, and packs b if it is constant. Each of the `copies` has weights of its
  /// own, so that taking turns keeps them out of the GPU's cache.
  Job(const gpu::Gpu& gpu, const Op& op, const Operands<HostTensor>& inputs,
      std::int64_t copies = 1);

  /// Runs the first copy, and reads the result back.
  [[nodiscard]] HostResult run() const;
  /// Records the copy whose turn it is.
  void encodeNext(WGPUComputePassEncoder pass);

  /// Of the inputs and the output, each counted once.
  [[nodiscard]] std::int64_t bytesMoved() const { return bytesMoved_; }

 private:
  BufferView keep(gpu::Buffer buffer);
  BufferView upload(const HostTensor& tensor);
  BufferView pack(const Op& op, const BufferView& b);

  gpu::Gpu gpu_;
  std::vector<gpu::Buffer> buffers_;
  std::vector<PackedWeights> packed_;
  std::vector<BoundOp> copies_;
  std::size_t turn_ = 0;
  WGPUBuffer out_ = nullptr;
  DType outDType_ = DType::f32;
  std::int64_t outBytes_ = 0, bytesMoved_ = 0;
};

/// For a verification that did not pass.
std::string describeFailure(const Verification& found);

/// The adapter that these options open, and whether it is a GPU.
std::string describeAdapter(const OpenOptions& options);

}  // namespace wgemm::cli

// A stage of a plan, bound to buffers.
#pragma once

#include <span>
#include <vector>

#include "runtime/pipeline.h"

namespace wgemm::gpu {

/// Its bind group keeps the buffers alive.
struct BoundDispatch {
  void encode(WGPUComputePassEncoder pass) const;

  ComputePipeline pipeline;
  BindGroup group;
  std::uint32_t workgroups;
};

/// Uploads the parameters, and allocates the scratch if `buffers` has none. Waits for nothing.
std::vector<BoundDispatch> bindStage(const Gpu& gpu, const Stage& stage,
                                     std::span<const Pipeline> pipelines,
                                     Operands<WGPUBuffer> buffers);

}  // namespace wgemm::gpu

// From one shader to its pipeline.
#pragma once

#include <optional>

#include "runtime/implementation.h"

namespace wgemm::gpu {

struct Pipeline {
  BindGroupLayout layout;
  ComputePipeline pipeline;
};

/// A shader on its way to being a pipeline.
class PipelineBuild {
 public:
  /// Without a worker, it may compile before it returns.
  PipelineBuild(const Gpu& gpu, const Shader& shader, Worker* worker);

  /// Whether it has ended, well or badly. Never waits.
  bool advance();

  Pipeline result;
  std::optional<Error> error;

 private:
  PendingPipeline pending_;
};

}  // namespace wgemm::gpu

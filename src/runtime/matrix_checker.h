// Runs the known-answer products of api/matrix_check.h, once for each kind of matrix.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/matrix_check.h"
#include "runtime/pipeline.h"

namespace wgemm::gpu {

/// The device's mutex guards it.
class MatrixChecker {
 public:
  struct Status {
    bool ended = false;
    std::optional<Failure> failure;
  };

  MatrixChecker(const Gpu& gpu, DeviceCaps caps)
      : gpu_(gpu.withoutWaits()), caps_(std::move(caps)) {}

  /// Starts or goes on with the check of the matrices that a shader with these needs uses, if it
  /// uses any. Never waits for the GPU.
  Status advance(const std::string& needs);

 private:
  struct Run {
    KnownProduct product;
    PipelineBuild build;
    PendingRead sums;
  };
  struct Check {
    std::vector<Run> unfinished;
    std::optional<Failure> failure;
  };

  [[nodiscard]] Check start(const std::string& needs) const;
  Status advance(Run& run) const;
  [[nodiscard]] PendingRead submit(const Run& run) const;

  Gpu gpu_;
  DeviceCaps caps_;
  std::map<std::string, Check> checks_;
};

}  // namespace wgemm::gpu

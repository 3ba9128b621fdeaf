// Runs the core's probes, for the sweep and for calibration.
#pragma once

#include "runtime/compiler.h"
#include "runtime/stage.h"
#include "tune/calibrate.h"

namespace wgemm::gpu {

class ProbeBench {
 public:
  /// Compiles the shaders, and keeps their pipelines out of any context.
  ProbeBench(const Compiler& compiler, const std::vector<Shader>& shaders);

  /// Nothing if the shader did not compile, or if its buffer finds no memory and `mayLackMemory`.
  std::optional<Record> prepare(const ProbeRun& run, bool mayLackMemory = true);

 private:
  struct Compiled {
    std::optional<Pipeline> pipeline;
    bool hasRounds;
    Buffer data{};
    std::int64_t bytes = 0;
  };

  Gpu gpu_;
  std::vector<Compiled> probes_;
};

}  // namespace wgemm::gpu

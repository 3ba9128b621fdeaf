// What a sweep runs: kernels of the real families, from the plainest up, and probes of the peaks.
#pragma once

#include "tune/calibrate.h"
#include "wgemm/measure.h"

namespace wgemm {

struct Probe {
  std::string peak;  ///< The field of `Peaks` that it measures.
  Shader shader;
  ProbeRun run;
  double work = 0;  ///< The flops or bytes of the run.
};

struct Step {
  std::string name, description;
  Problem problem;
  std::string kernel;  ///< For `Options::kernel`.
};

struct Ladder {
  std::int64_t size = 0;
  std::vector<Probe> probes;
  std::vector<Step> steps;  ///< The first is the one that speed-ups are over, if it is "naive".
};

std::vector<std::string_view> rungNames();

/// Of `options`, only the size, the rungs and the time are read.
Ladder ladderFor(const DeviceCaps& caps, const SweepOptions& options);

}  // namespace wgemm

// Times work on the GPU.
#pragma once

#include "runtime/gpu.h"

namespace wgemm::gpu {

struct Timing {
  double median = 0;        ///< Seconds for one run of the recorded work.
  bool timestamps = false;  ///< From timestamp queries, or else from the wall clock.
};

/// How many runs take about `seconds`.
int runsToFill(double seconds, double secondsPerRun, int most);

/// Warms up for half of `seconds`, as a GPU's clocks take a while to rise, and then takes samples:
/// three at least. `record` is called for each run, so it may rotate through several operations.
Timing time(const Gpu& gpu, const Record& record, double seconds);

}  // namespace wgemm::gpu

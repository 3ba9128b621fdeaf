// Calibration: which probes to time, and what their times say of the device. The runtime's timer
// is all that it sees of the GPU, so a simulated device or a recording can stand in for one.
#pragma once

#include <functional>
#include <span>

#include "tune/probes.h"

namespace wgemm {

/// One pass to be timed: `dispatches` equal dispatches of a probe.
struct ProbeRun {
  int shader = 0;  ///< An index into `calibrationProbes`.
  int workgroups = 1;
  int rounds = 1;  ///< The u32 in the uniform at binding 1, if the shader has that.
  int dispatches = 1;
  std::int64_t bufferBytes = 4;  ///< Of the zeros at binding 0.
};

struct PassTime {
  double wallSeconds = 0;  ///< From the submit to the end of the wait.
  double gpuSeconds = 0;   ///< From timestamp queries, or 0.
  bool failed = false;     ///< The shader did not compile, or there was no memory for the buffer.
};

using ProbeTimer = std::function<PassTime(const ProbeRun&)>;

/// To be compiled beforehand, because a GPU lowers its clocks while it waits for a compiler.
std::vector<ProbeShader> calibrationProbes(const DeviceCaps& caps);

/// The same times always lead to the same runs and the same result.
Calibration calibrate(const DeviceCaps& caps, std::span<const ProbeShader> probes,
                      const ProbeTimer& timer);

}  // namespace wgemm

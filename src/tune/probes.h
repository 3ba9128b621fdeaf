// Shaders that do one kind of work and nothing else, for the sweep and for calibration.
#pragma once

#include <optional>

#include "wgemm/plan.h"

namespace wgemm {

/// Binds a buffer of zeros, and then, if it has a second binding, the number of rounds.
struct ProbeShader {
  Shader shader;
  double work = 0;  ///< The flops or bytes of one workgroup, in one round if it has rounds.
};

/// Each thread updates `sums` f32 accumulators, `repeats` times in a round.
ProbeShader multiplyProbe(int threads, int sums, int repeats);
/// Nothing if the device has no subgroup matrices, or if their work cannot be counted.
std::optional<ProbeShader> matrixProbe(const DeviceCaps& caps);
/// Workgroups read the buffer in order, and start again at its end.
ProbeShader readProbe();
/// A small workgroup that holds this much workgroup memory, and mostly waits.
ProbeShader residencyProbe(int workgroupBytes);

/// `wanted`, cut down to what the device can bind and to whole workgroups of `readProbe`.
std::int64_t readableBytes(std::int64_t wanted, const Limits& limits);

}  // namespace wgemm

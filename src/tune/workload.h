// The data that a problem is measured on. The runtimes make it; this says what it is.
#pragma once

#include "wgemm/plan.h"

namespace wgemm {

struct RandomOperand {
  DType dtype = DType::f32;
  Shape shape{}, strides{};
  std::int64_t bytes = 0;  ///< In whole words.
  std::optional<BlockFormat> blockFormat{};
};

struct Workload {
  [[nodiscard]] Operands<Placement> sizes() const;

  AnyProblem problem;  ///< `standInFor` the one that was asked for.
  Operands<std::optional<RandomOperand>> operands;
  std::int64_t copies = 1;  ///< Of b with its scales and zero points, or of k and v.
  double flops = 0;
  double bytes = 0;        ///< With each operand counted once.
  bool hasLength = false;  ///< It needs a `length`, of all ones so that the whole problem runs.
  /// With `rowsPerBuffer`: where the bytes of each of b's buffers begin and end in its data.
  std::vector<std::array<std::int64_t, 2>> parts{};
};

/// `copies` is as in `MeasureOptions`.
Workload workloadOf(const AnyProblem& problem, const Operands<Placement>& sizes,
                    const Limits& limits, std::int64_t copies = 0);

/// The checked problem, with each operand in a buffer of its own.
AnyProblem standInFor(AnyProblem problem);
/// Throws unless it is a time to spend.
void checkSeconds(double seconds);

}  // namespace wgemm

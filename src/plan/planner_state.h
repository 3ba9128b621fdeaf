// What a Planner holds: all that is decided before the sizes are known.
#pragma once

#include "plan/route.h"
#include "problem/lower.h"

namespace wgemm {

struct Planner::State {
  State(Problem declared, const DeviceCaps& caps, const Options& options,
        const std::vector<Failure>& failures, const TuningTable& tuning);

  /// Takes the tuned route, or else the cheapest, that can bind the operands within `scratch`.
  /// If none can do with that little, it takes the one that it would with more.
  [[nodiscard]] Stage run(const Lowered& lowered, const Operands<std::int64_t>& bufferBytes,
                          Scratch scratch = {}) const;
  /// The scratch with which `run` succeeds at every size up to that of `lowered`, wherever the
  /// operands lie.
  [[nodiscard]] std::int64_t leastScratch(const Lowered& lowered) const;
  [[nodiscard]] Stage pack(std::int64_t offset, std::int64_t bufferBytes) const;

  /// The operands at the given sizes, in buffers of their own; those that are to share the output's
  /// buffer follow it there.
  struct Nominal {
    Lowered lowered;
    Stage run;
    std::int64_t outBufferBytes;
  };
  [[nodiscard]] Nominal nominal(const Operands<Placement>& sizes) const;

  Problem problem;
  Target target;
  /// If the target is calibrated: how that was borrowed, or empty if it is the device's own.
  std::optional<std::string> calibrationOrigin;
  Lowered largest;
  std::vector<Candidate> candidates;
  ShaderSet shaders;
  std::vector<Route> routes;

  std::int64_t packing = 0;
  std::size_t packShader = 0;
  Shape packFloor;
};

}  // namespace wgemm

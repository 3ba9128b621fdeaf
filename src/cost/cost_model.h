// Estimates how long a kernel takes on each GPU that the device may be.
#pragma once

#include "cost/memory_model.h"

namespace wgemm {

/// One figure for each GPU of a profile.
using ByGpu = std::array<double, Profile::kMaxGpus>;

/// The scratch that the partial sums of one slice of k take.
double bytesOfSlice(const ProblemShape& extents);

/// All that the estimate needs of a kernel and its loop nest, other than the sizes.
struct CostModel {
  CostModel() = default;
  /// `piece` has the extents into which the problem is cut to fit its bindings. It keeps pointers
  /// to `profile` and `coefficients`.
  CostModel(const Geometry& geometry, const OpCounts& counts, const MemoryUse& use,
            const ProblemShape& piece, const Profile& profile,
            const Coefficients& coefficients = kFitted);

  /// With `slices` at 0 the kernel writes the output itself; else its sums go through scratch.
  [[nodiscard]] ByGpu seconds(const ProblemShape& shape, int slices) const;
  /// Returns the workgroups of one dispatch, without split-K.
  [[nodiscard]] std::int64_t workgroupsAtOnce(const ProblemShape& extents) const;

  bool matricesSumInF16 = false;

 private:
  /// Dispatches wait for each other, so each must fill the GPU by itself.
  struct Launches {
    double count;
    std::int64_t workgroups;  ///< Of each, with k not split.
    std::int64_t k;
  };

  /// Returns the shape that the mainloop runs over: see `MemoryUse::products`.
  [[nodiscard]] ProblemShape multiplied(const ProblemShape& shape) const;
  [[nodiscard]] Launches launchesOf(const ProblemShape& extents) const;

  const Profile* profile_ = nullptr;
  const Coefficients* fit_ = nullptr;
  Geometry geometry_;
  int products_ = 1;
  ProblemShape piece_;
  MemoryModel memory_;
  std::array<UnitModel, Profile::kMaxGpus> units_;
};

}  // namespace wgemm

// Estimates how long a kernel takes on each GPU that the device may be.
#pragma once

#include "plan/memory_model.h"

namespace wgemm {

/// One figure for each GPU of a profile.
using ByGpu = std::array<double, Profile::kMaxGpus>;

/// The scratch that the partial sums of one slice of k take.
double bytesOfSlice(const Extents& extents);

/// All that the estimate needs of a kernel and its product, other than the sizes.
struct CostModel {
  CostModel() = default;
  /// `piece` has the extents into which the product is cut to fit its bindings. It keeps pointers
  /// to `profile` and `coefficients`.
  CostModel(const Geometry& geometry, const Effort& effort, const Product& product,
            const Extents& piece, const Profile& profile,
            const Coefficients& coefficients = kFitted);

  /// With `slices` at 0 the kernel writes the output itself; else its sums go through scratch.
  [[nodiscard]] ByGpu seconds(const Extents& extents, int slices) const;
  /// Those of one dispatch, with k not split.
  [[nodiscard]] std::int64_t workgroupsAtOnce(const Extents& extents) const;

  static constexpr int kMostSlices = 64;

  Geometry geometry;
  bool matricesSumInF16 = false;

 private:
  /// Dispatches wait for each other, so each must fill the GPU by itself.
  struct Launches {
    double count;
    std::int64_t workgroups;  ///< Of each, with k not split.
    std::int64_t k;
  };

  [[nodiscard]] Launches launchesOf(const Extents& extents) const;

  const Profile* profile_ = nullptr;
  const Coefficients* fit_ = nullptr;
  Extents piece_;
  MemoryModel memory_;
  std::array<UnitModel, Profile::kMaxGpus> units_;
};

}  // namespace wgemm

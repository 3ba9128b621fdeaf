// Estimates how long a kernel takes. Only the order of the estimates matters.
#pragma once

#include "kernels/kernel.h"

namespace wgemm {

/// All that the estimate needs of a kernel and its product, other than the sizes.
struct CostModel {
  CostModel() = default;
  CostModel(const Geometry& geometry, const Effort& effort, const Product& product,
            const Profile& profile);

  /// With `slices` at 0 the kernel writes the output itself; else its sums go through scratch.
  [[nodiscard]] double seconds(const Extents& extents, int slices) const;

  struct Split {
    int slices;
    double seconds;
  };
  /// The number of slices, from 1 to kMostSlices, that is fastest.
  [[nodiscard]] Split bestSplit(const Extents& extents) const;

  static constexpr int kMostSlices = 64;

  Geometry geometry;

 private:
  struct Cycles {
    [[nodiscard]] double over(double steps) const { return steps * eachStep + once; }
    double eachStep = 0, once = 0;
  };

  const Profile* profile_ = nullptr;
  double resident_ = 1;       ///< Workgroups that one unit holds at once.
  Cycles busy_;               ///< That a workgroup takes of its unit.
  Cycles waiting_;            ///< That it would take with the unit to itself.
  double exposedCycles_ = 0;  ///< Of each step, however many workgroups share the unit.
  /// Of device memory, for one element.
  double aBytes_ = 0, bBytes_ = 0, outBytes_ = 0;
  bool aCopied_ = false, bCopied_ = false;
  bool aBatched_ = true, bBatched_ = true;
};

}  // namespace wgemm

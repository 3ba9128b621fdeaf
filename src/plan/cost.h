// Estimates how long a kernel takes on each GPU that the device may be.
#pragma once

#include "kernels/kernel.h"

namespace wgemm {

/// One figure for each GPU of a profile.
using ByGpu = std::array<double, Profile::kMaxGpus>;

/// All that the estimate needs of a kernel and its product, other than the sizes.
struct CostModel {
  CostModel() = default;
  /// `piece` has the extents into which the product is cut to fit its bindings. It keeps a pointer
  /// to `profile`.
  CostModel(const Geometry& geometry, const Effort& effort, const Product& product,
            const Extents& piece, const Profile& profile);

  /// With `slices` at 0 the kernel writes the output itself; else its sums go through scratch.
  [[nodiscard]] ByGpu seconds(const Extents& extents, int slices) const;
  /// Those of one dispatch, with k not split.
  [[nodiscard]] std::int64_t workgroupsAtOnce(const Extents& extents) const;

  static constexpr int kMostSlices = 64;

  Geometry geometry;

 private:
  struct Cycles {
    [[nodiscard]] double over(double steps) const { return steps * eachStep + once; }
    double eachStep = 0, once = 0;
  };
  /// A workgroup on one GPU's compute unit.
  struct OnUnit {
    double resident = 1;       ///< Workgroups that the unit holds at once.
    Cycles busy;               ///< That a workgroup takes of its unit.
    Cycles waiting;            ///< That it would take with the unit to itself.
    double exposedCycles = 0;  ///< Of each step, however many workgroups share the unit.
  };
  /// Dispatches wait for each other, so each must fill the GPU by itself.
  struct Launches {
    double count;
    std::int64_t workgroups;  ///< Of each, with k not split.
    std::int64_t k;
  };

  [[nodiscard]] OnUnit onUnit(const Effort& effort, const ComputeUnit& unit) const;
  [[nodiscard]] Launches launchesOf(const Extents& extents) const;

  const Profile* profile_ = nullptr;
  std::array<OnUnit, Profile::kMaxGpus> onUnits_;
  Extents piece_;
  /// Of device memory, for one element.
  double aBytes_ = 0, bBytes_ = 0, outBytes_ = 0;
  bool aCopied_ = false, bCopied_ = false;
  bool aBatched_ = true, bBatched_ = true;
};

}  // namespace wgemm

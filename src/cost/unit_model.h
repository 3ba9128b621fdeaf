// The cost model's view of one compute unit: how many of a kernel's workgroups it holds at once,
// and how many cycles they take.
#pragma once

#include "cost/coefficients.h"
#include "kernels/kernel.h"

namespace wgemm {

/// The time of two things that go on side by side. With `share` at 0 the shorter is wholly hidden.
double overlapped(double x, double y, double share);

/// The mean of floor(x), where x may be off by up to the share `doubt`.
double meanFloor(double x, double doubt);

/// What reads from device memory add to each step along k.
struct Misses {
  bool any = false;
  double partialLineBytes = 0;  ///< Of weights that are read in less than a line of the cache.
};

class UnitModel {
 public:
  UnitModel() = default;
  /// `storesPerSector` is as `MemoryModel` gives it. It keeps a pointer to `fit`.
  UnitModel(const Geometry& geometry, const OpCounts& counts, double storesPerSector,
            const ComputeUnit& unit, const Profile& profile, const Coefficients& fit);

  /// To run `workgroups`, each of which takes `steps` along k. Both may be means, and so not whole.
  [[nodiscard]] double cycles(double workgroups, double steps, const Misses& misses) const;

  [[nodiscard]] double resident() const { return resident_; }

 private:
  struct Cycles {
    [[nodiscard]] double over(double steps) const { return steps * eachStep + once; }
    double eachStep = 0, once = 0;
  };

  const Coefficients* fit_ = nullptr;
  double resident_ = 1;
  Cycles busy_;               ///< That a workgroup takes of its unit.
  Cycles waiting_;            ///< That it would take with the unit to itself.
  double exposedCycles_ = 0;  ///< Of each step, however many workgroups share the unit.
  double missCycles_ = 0;     ///< That a step waits longer for what is not in the cache.
  double gaps_ = 0, leastWorkgroups_ = 0;
  int tailSteps_ = 0;
};

}  // namespace wgemm

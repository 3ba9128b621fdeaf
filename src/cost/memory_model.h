// The cost model's view of device memory: what a kernel moves, and how much of that is cached.
#pragma once

#include "cost/unit_model.h"

namespace wgemm {

/// Bytes here are weighted, so that they take their time at the GPU's full bandwidth.
struct Traffic {
  double bytes = 0;  ///< That the kernel moves while it multiplies.
  Misses misses;
  int passes = 0;  ///< That copy or transform an operand, before or after.
  double passBytes = 0;
};

class MemoryModel {
 public:
  MemoryModel() = default;
  /// It keeps a pointer to `fit`.
  MemoryModel(const Geometry& geometry, const OpCounts& counts, const MemoryUse& use,
              const Coefficients& fit);

  [[nodiscard]] Traffic traffic(const ProblemShape& extents, double cacheBytes,
                                double workgroupsAtOnce) const;

  /// Of the output. One, unless its rows are misaligned: then each store of a run touches them all.
  [[nodiscard]] double storesPerSector() const { return storesPerSector_; }

 private:
  struct Input : MemoryUse::Input {
    double waste = 1;  ///< Of the bandwidth, by reads in short pieces.
    double partialLineBytes = 0;
  };

  const Coefficients* fit_ = nullptr;
  std::array<Input, 2> inputs_;
  std::array<double, 3> streamedBytes_{};
  double tileM_ = 1, tileN_ = 1;
  double outBytes_ = 0;  ///< Of one element.
  double storesPerSector_ = 1;
};

}  // namespace wgemm

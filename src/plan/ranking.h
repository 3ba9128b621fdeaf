// Compares kernels on a device that may be any GPU of a range. The best is the one whose worst loss
// over the range is least, where its loss on a GPU is its time there over the fastest kernel's.
#pragma once

#include <span>

#include "plan/candidates.h"

namespace wgemm {

/// A candidate, and whether its sums go through scratch.
struct Algorithm {
  const Candidate* candidate = nullptr;
  bool split = false;
  /// 0 without a split. If it is empty, each size takes the number that suits it.
  std::optional<int> slices{};
};

/// Each candidate that applies, with and without a split of k.
std::vector<Algorithm> algorithmsOf(const std::vector<Candidate>& candidates);

/// A algorithm with one number of slices, at one size.
struct Estimate {
  std::size_t algorithm = 0;  ///< Its index.
  int slices = 0;
  ByGpu seconds{};
};

struct Rank {
  int slices = 0;
  /// The estimate for a single GPU. For a range, the worst loss times a typical fastest time.
  double seconds = 0;
  double worstLoss = 1;
};

class Ranking {
 public:
  explicit Ranking(const Profile& profile) : profile_(&profile) {}

  /// Enters the next algorithm, at the extents that the problem has in its kernel's form.
  void add(const Algorithm& algorithm, const ProblemShape& extents);

  /// For each algorithm, in the order that they were added, at its best number of slices.
  [[nodiscard]] std::vector<Rank> ranks() const;

  [[nodiscard]] std::span<const Estimate> estimates() const { return estimates_; }
  [[nodiscard]] Rank rankOf(const Estimate& estimate) const { return rankOf(estimate, typical()); }
  [[nodiscard]] const ByGpu& fastest() const { return fastest_; }

 private:
  void addEstimate(const CostModel& cost, const ProblemShape& extents, int slices);
  /// The geometric mean of the fastest times.
  [[nodiscard]] double typical() const;
  [[nodiscard]] Rank rankOf(const Estimate& estimate, double typicalSeconds) const;

  const Profile* profile_;
  std::size_t algorithms_ = 0;
  std::vector<Estimate> estimates_;
  ByGpu fastest_{};
  bool hasExact_ = false;  ///< Some estimate is of a kernel that needs no `f16Sums`.
};

}  // namespace wgemm

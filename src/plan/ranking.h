// Compares kernels on a device that may be any GPU of a range. The best is the one whose worst loss
// over the range is least, where its loss on a GPU is its time there over the fastest kernel's.
#pragma once

#include <span>

#include "plan/candidates.h"

namespace wgemm {

/// Partial sums past this size are not worth their memory: so many outputs fill any GPU.
inline constexpr std::int64_t kMostPartialSumBytes = 64 << 20;

/// A candidate, with or without split-K.
struct Algorithm {
  const Candidate* candidate = nullptr;
  bool split = false;
  /// It is 0 without split-K. If it is empty, each size takes the number that suits it.
  std::optional<int> slices{};
};

/// Lists each candidate that applies, with and without split-K.
std::vector<Algorithm> algorithmsOf(const std::vector<Candidate>& candidates);

/// An algorithm with one number of slices, at one size.
struct Estimate {
  std::size_t algorithm = 0;  ///< Its index.
  int slices = 0;
  ByGpu seconds{};
  bool cutsSums = false;  ///< One slice of them exceeds `kMostPartialSumBytes`.
};

struct Rank {
  int slices = 0;
  /// The estimate for a single GPU. For a range, the worst loss times a typical fastest time.
  double seconds = 0;
  double worstLoss = 1;
};

class Ranking {
 public:
  /// Gives the problem's shape in a mapping.
  using ShapeIn = std::function<ProblemShape(const Mapping&)>;

  Ranking(const Profile& profile, std::span<const Algorithm> algorithms, const ShapeIn& shapeIn);
  Ranking(const Profile& profile, std::span<const Algorithm> algorithms, const MappedNests& nests)
      : Ranking(profile, algorithms,
                [&](const Mapping& mapping) { return shapeOf(nests[mapping]); }) {}

  /// Returns the rank of each algorithm, in their order, at its best number of slices.
  [[nodiscard]] std::vector<Rank> ranks() const;

  [[nodiscard]] std::span<const Estimate> estimates() const { return estimates_; }
  [[nodiscard]] Rank rankOf(const Estimate& estimate) const { return rankOf(estimate, typical()); }
  [[nodiscard]] const ByGpu& fastest() const { return fastest_; }

 private:
  void add(const Algorithm& algorithm, const ProblemShape& extents);
  void addEstimate(const CostModel& cost, const ProblemShape& extents, int slices);
  /// Returns the geometric mean of the fastest times.
  [[nodiscard]] double typical() const;
  [[nodiscard]] Rank rankOf(const Estimate& estimate, double typicalSeconds) const;

  const Profile* profile_;
  std::size_t algorithms_ = 0;
  std::vector<Estimate> estimates_;
  ByGpu fastest_{};
  bool hasExact_ = false;  ///< Some estimate is of a kernel that needs no `f16Sums`.
};

}  // namespace wgemm

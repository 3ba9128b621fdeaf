#include "plan/ranking.h"

#include <algorithm>
#include <cmath>

namespace wgemm {
namespace {

/// More workgroups than this on each unit gain nothing from a finer split.
constexpr std::int64_t kMostWorkgroupsPerUnit = 8;
/// A loss counts for more on the smallest GPU of a range, whose user waits longest.
constexpr double kWeightOfSmallest = 1.75;
/// Sums that exceed the scratch run in pieces, for which each `resize` makes bind groups. Counting
/// them as this much slower earns those sizes a shader without split-K, where there is room for
/// one.
constexpr double kCostOfCutSums = 1.25;

std::int64_t mostSlices(const Geometry& geometry, const ProblemShape& extents) {
  const auto fitting =
      static_cast<std::int64_t>(kMostPartialSumBytes / std::max(bytesOfSlice(extents), 1.0));
  return std::clamp<std::int64_t>(std::min(extents.k / geometry.k, fitting), 1, kMaxSlices);
}

}  // namespace

std::vector<Algorithm> algorithmsOf(const std::vector<Candidate>& candidates) {
  std::vector<Algorithm> algorithms;
  for (const Candidate& candidate : candidates) {
    if (!candidate.rejection.empty()) continue;
    if (candidate.slices.value_or(0) == 0 && !candidate.needsSplitK)
      algorithms.push_back({&candidate, false, 0});
    if (candidate.slices != 0 && candidate.kernel->splitsK())
      algorithms.push_back({&candidate, true, candidate.slices});
  }
  return algorithms;
}

Ranking::Ranking(const Profile& profile, std::span<const Algorithm> algorithms,
                 const ShapeIn& shapeIn)
    : profile_(&profile) {
  estimates_.reserve(2 * algorithms.size());
  const Mapping* mapping = nullptr;
  ProblemShape shape;
  for (const Algorithm& algorithm : algorithms) {
    const Mapping* next = &algorithm.candidate->kernel->mapping();
    if (std::exchange(mapping, next) != next) shape = shapeIn(*next);
    add(algorithm, shape);
  }
}

void Ranking::add(const Algorithm& algorithm, const ProblemShape& extents) {
  const CostModel& cost = algorithm.candidate->cost;
  if (algorithm.slices) {
    addEstimate(cost, extents, *algorithm.slices);
  } else {
    const std::int64_t workgroups = std::max<std::int64_t>(cost.workgroupsAtOnce(extents), 1);
    const std::int64_t most = mostSlices(algorithm.candidate->geometry, extents);
    const auto filling = [&](const GpuModel& gpu, std::int64_t perUnit) {
      return static_cast<int>(std::clamp<std::int64_t>(gpu.units * perUnit / workgroups, 1, most));
    };
    const GpuModel& largest = *std::ranges::max_element(profile_->gpus, {}, &GpuModel::units);
    if (profile_->gpus.size() == 1) {
      // Only counts that just fill the units, once or a few times over, are worth a look.
      int tried = 0;
      for (const std::int64_t perUnit : {1, 2, 3, 4, 6, 8}) {
        const int slices = filling(largest, perUnit);
        if (std::exchange(tried, slices) != slices) addEstimate(cost, extents, slices);
      }
    } else {
      const int finest = filling(largest, kMostWorkgroupsPerUnit);
      for (int slices = 1; slices <= finest; slices *= 2) addEstimate(cost, extents, slices);
    }
  }
  ++algorithms_;
}

void Ranking::addEstimate(const CostModel& cost, const ProblemShape& extents, int slices) {
  const ByGpu seconds = cost.seconds(extents, slices);
  // Kernels that need `f16Sums` are measured against the others, and do not set the standard.
  // Otherwise their gain on one GPU of a range would justify a loss on another.
  const bool isExact = !cost.matricesSumInF16;
  if (estimates_.empty() || (isExact && !hasExact_)) {
    fastest_ = seconds;
  } else if (isExact || !hasExact_) {
    for (std::size_t gpu = 0; gpu < profile_->gpus.size(); ++gpu) {
      fastest_[gpu] = std::min(fastest_[gpu], seconds[gpu]);
    }
  }
  hasExact_ = hasExact_ || isExact;
  const bool cutsSums = slices > 0 && bytesOfSlice(extents) > kMostPartialSumBytes;
  estimates_.push_back({algorithms_, slices, seconds, cutsSums});
}

double Ranking::typical() const {
  const std::size_t gpus = profile_->gpus.size();
  double product = 1;
  for (std::size_t gpu = 0; gpu < gpus; ++gpu) product *= fastest_[gpu];
  return std::pow(product, 1.0 / static_cast<double>(gpus));
}

Rank Ranking::rankOf(const Estimate& estimate, double typicalSeconds) const {
  double worst = 0;
  for (std::size_t gpu = 0; gpu < profile_->gpus.size(); ++gpu) {
    worst = std::max(worst, estimate.seconds[gpu] / fastest_[gpu]);
  }
  const double ofSmallest = 1 + kWeightOfSmallest * (estimate.seconds[0] / fastest_[0] - 1);
  const double weighted = profile_->gpus.size() > 1 ? std::max(worst, ofSmallest) : worst;
  const double penalty = estimate.cutsSums ? kCostOfCutSums : 1;
  return {estimate.slices, penalty * weighted * typicalSeconds, std::max(worst, 1.0)};
}

std::vector<Rank> Ranking::ranks() const {
  const double typicalSeconds = typical();
  std::vector<Rank> ranks;
  ranks.reserve(algorithms_);
  for (const Estimate& estimate : estimates_) {
    const Rank rank = rankOf(estimate, typicalSeconds);
    if (estimate.algorithm == ranks.size()) {
      ranks.push_back(rank);
    } else if (rank.seconds < ranks.back().seconds) {
      ranks.back() = rank;
    }
  }
  return ranks;
}

}  // namespace wgemm

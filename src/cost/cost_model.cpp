#include "cost/cost_model.h"

#include <algorithm>
#include <cmath>

namespace wgemm {
namespace {

/// A GPU of a range stands for its neighbours too, whose units differ by up to this share.
constexpr double kUnitsDoubt = 0.2;

}  // namespace

double bytesOfSlice(const ProblemShape& extents) {
  return 4 * static_cast<double>(extents.batch) * static_cast<double>(extents.m) *
         static_cast<double>(extents.n);
}

CostModel::CostModel(const Geometry& geometry, const OpCounts& counts, const MemoryUse& use,
                     const ProblemShape& piece, const Profile& profile,
                     const Coefficients& coefficients)
    : matricesSumInF16(counts.matricesSumInF16),
      profile_(&profile),
      fit_(&coefficients),
      geometry_(geometry),
      products_(use.products),
      piece_(multiplied(piece)),
      memory_(geometry, counts, use, coefficients) {
  std::ranges::transform(profile.gpus, units_.begin(), [&](const GpuModel& gpu) {
    return UnitModel(geometry, counts, memory_.storesPerSector(), gpu.unit, profile, coefficients);
  });
}

ProblemShape CostModel::multiplied(const ProblemShape& shape) const {
  if (products_ == 1) return shape;
  return {products_, saturatingProduct(shape.batch, shape.m), shape.n, shape.k};
}

CostModel::Launches CostModel::launchesOf(const ProblemShape& extents) const {
  ProblemShape each = extents;
  double pieces = 1;
  for (const auto axis :
       {&ProblemShape::batch, &ProblemShape::m, &ProblemShape::n, &ProblemShape::k}) {
    if (extents.*axis <= piece_.*axis) continue;
    const std::int64_t count = ceilDiv(extents.*axis, piece_.*axis);
    each.*axis = ceilDiv(extents.*axis, count);
    pieces *= static_cast<double>(count);
  }
  const std::int64_t workgroups = workgroupCount(geometry_, each);
  const std::int64_t flops = flopsOf(geometry_, each);
  if (flops <= profile_->dispatchFlops) return {pieces, workgroups, each.k};
  const std::int64_t dispatches = ceilDiv(flops, profile_->dispatchFlops);
  return {pieces * static_cast<double>(dispatches), ceilDiv(workgroups, dispatches), each.k};
}

std::int64_t CostModel::workgroupsAtOnce(const ProblemShape& extents) const {
  return launchesOf(multiplied(extents)).workgroups;
}

ByGpu CostModel::seconds(const ProblemShape& shape, int slices) const {
  const ProblemShape extents = multiplied(shape);
  const Coefficients& fit = *fit_;
  const Launches launches = launchesOf(extents);
  const std::int64_t allSteps = std::max<std::int64_t>(ceilDiv(launches.k, geometry_.k), 1);
  const std::int64_t sliceSteps = ceilDiv(allSteps, std::max(slices, 1));
  const auto parts = static_cast<double>(ceilDiv(allSteps, sliceSteps));
  const double steps =
      std::min(static_cast<double>(sliceSteps), static_cast<double>(launches.k) / geometry_.k);
  const double workgroups = static_cast<double>(launches.workgroups) * parts;
  const double partialSumBytes = parts * bytesOfSlice(extents);

  ByGpu seconds{};
  for (std::size_t index = 0; index < profile_->gpus.size(); ++index) {
    const GpuModel& gpu = profile_->gpus[index];
    const UnitModel& unit = units_[index];
    const Traffic traffic =
        memory_.traffic(extents, gpu.lastCacheBytes, gpu.units * unit.resident());
    const double share = workgroups / gpu.units;
    const double perUnit =
        profile_->gpus.size() == 1 ? std::ceil(share) : 1 + meanFloor(share, kUnitsDoubt);
    const double cycles = launches.count * unit.cycles(perUnit, steps, traffic.misses);
    const auto pass = [&](int count, double bytes) {
      return count * fit.passLaunch * gpu.launchSeconds + bytes / gpu.memoryBytesPerSecond;
    };
    seconds[index] = pass(traffic.passes, traffic.passBytes) +
                     launches.count * fit.launch * gpu.launchSeconds +
                     overlapped(cycles / gpu.cyclesPerSecond,
                                traffic.bytes / gpu.memoryBytesPerSecond, fit.memoryOverlap);
    if (slices == 0) continue;
    seconds[index] += pass(1, fit.partialSumByte * partialSumBytes) +
                      parts * fit.sliceLatency * gpu.unit.latencyCycles / gpu.cyclesPerSecond;
  }
  return seconds;
}

}  // namespace wgemm

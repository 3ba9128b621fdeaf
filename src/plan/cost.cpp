#include "plan/cost.h"

#include <algorithm>
#include <cmath>

#include "problem/realign.h"

namespace wgemm {
namespace {

bool dependsOnBatch(const Product& product, Slot role) {
  const Sizes& strides = product[role].strides;
  return product.isImage(role) || std::any_of(strides.begin(), strides.end() - 3,
                                              [](const Size& stride) { return !stride.is(0); });
}

double bytesOfElement(const Product& product, Slot role) {
  const double bytes = product[role].bits / 8.0;
  if (!product.isImage(role)) return bytes;
  // Patches overlap, and the overlap comes from the cache.
  const Window& window = *product.window;
  return bytes * static_cast<double>(window.rows.stride * window.columns.stride) /
         static_cast<double>(window.rows.taps * window.columns.taps);
}

// These were fitted to some 3,000 timings of 34 problems on a Hopper card.
/// A compiler squeezes a kernel into fewer registers than it would like, to fit one more workgroup.
constexpr double kRegistersKept = 0.85;
constexpr double kSpillCost = 1.3;
/// Of the time that a tile spends in transit, the share in which nothing else runs.
constexpr double kExposedTransit = 0.5;
/// Cycles that one thread's instruction adds to its waiting: in the loop, and round it.
constexpr double kLoopStall = 0.4, kFinishStall = 7;

/// Parts of a GPU work side by side, but never quite.
double overlapped(double x, double y) { return std::sqrt(x * x + y * y); }

}  // namespace

CostModel::CostModel(const Geometry& kernelGeometry, const Effort& effort, const Product& product,
                     const Extents& piece, const Profile& profile)
    : geometry(kernelGeometry),
      profile_(&profile),
      piece_(piece),
      aBytes_(bytesOfElement(product, Slot::a)),
      bBytes_(bytesOfElement(product, Slot::b) * effort.scatter),
      outBytes_(bytesOfElement(product, Slot::out)),
      aCopied_(isRealigned(product, Slot::a)),
      bCopied_(isRealigned(product, Slot::b)),
      aBatched_(dependsOnBatch(product, Slot::a)),
      bBatched_(dependsOnBatch(product, Slot::b)) {
  std::ranges::transform(profile.gpus, onUnits_.begin(),
                         [&](const GpuModel& gpu) { return onUnit(effort, gpu.unit); });
}

CostModel::OnUnit CostModel::onUnit(const Effort& effort, const ComputeUnit& unit) const {
  const double wanted = effort.registers * kRegistersKept;
  const double registers =
      std::min<double>(wanted, std::min(unit.threadRegisters, unit.registers / geometry.threads));
  const int resident = std::min({unit.threads / geometry.threads,
                                 static_cast<int>(unit.registers / (geometry.threads * registers)),
                                 unit.workgroupStorage / std::max(geometry.workgroupBytes, 1)});
  const double spilling = 1 + kSpillCost * (wanted - registers) / registers;
  const double transit = effort.storageTraffic / unit.cacheBytes;
  const double arithmetic =
      overlapped(effort.instructions / unit.lanes, effort.matrixMultiplies / unit.matrixMultiplies);
  const double traffic = overlapped(effort.workgroupTraffic / unit.workgroupBytes, transit);
  return {
      .resident = std::max<double>(resident, 1),
      .busy = {spilling * overlapped(arithmetic, traffic), effort.finishInstructions / unit.lanes},
      .waiting = {unit.latencyCycles +
                      spilling * kLoopStall * effort.instructions / geometry.threads,
                  kFinishStall * effort.finishInstructions / geometry.threads},
      .exposedCycles = kExposedTransit * transit};
}

CostModel::Launches CostModel::launchesOf(const Extents& extents) const {
  Extents each = extents;
  double pieces = 1;
  for (const auto axis : {&Extents::batch, &Extents::m, &Extents::n, &Extents::k}) {
    if (extents.*axis <= piece_.*axis) continue;
    const std::int64_t count = ceilDiv(extents.*axis, piece_.*axis);
    each.*axis = ceilDiv(extents.*axis, count);
    pieces *= static_cast<double>(count);
  }
  const std::int64_t workgroups = workgroupCount(geometry, each);
  const std::int64_t flops = flopsOf(each);
  if (flops <= profile_->dispatchFlops) return {pieces, workgroups, each.k};
  const std::int64_t dispatches = ceilDiv(flops, profile_->dispatchFlops);
  return {pieces * static_cast<double>(dispatches), ceilDiv(workgroups, dispatches), each.k};
}

std::int64_t CostModel::workgroupsAtOnce(const Extents& extents) const {
  return launchesOf(extents).workgroups;
}

ByGpu CostModel::seconds(const Extents& extents, int slices) const {
  const Launches launches = launchesOf(extents);
  const std::int64_t allSteps = std::max<std::int64_t>(ceilDiv(launches.k, geometry.k), 1);
  const std::int64_t steps = ceilDiv(allSteps, std::max(slices, 1));
  const auto parts = static_cast<double>(ceilDiv(allSteps, steps));

  const auto batch = static_cast<double>(extents.batch);
  const auto m = static_cast<double>(extents.m);
  const auto n = static_cast<double>(extents.n);
  const auto k = static_cast<double>(extents.k);
  const double ofA = (aBatched_ ? batch : 1) * m * k * aBytes_;
  const double ofB = (bBatched_ ? batch : 1) * n * k * bBytes_;
  const double bytes = ofA + ofB + batch * m * n * outBytes_;

  ByGpu seconds{};
  for (std::size_t index = 0; index < profile_->gpus.size(); ++index) {
    const GpuModel& gpu = profile_->gpus[index];
    const OnUnit& unit = onUnits_[index];
    const double perUnit = std::ceil(static_cast<double>(launches.workgroups) * parts / gpu.units);
    // Workgroups that share a unit hide each other's waiting.
    const auto waveCycles = [&, count = static_cast<double>(steps)](double together) {
      return overlapped(together * unit.busy.over(count) + count * unit.exposedCycles,
                        unit.waiting.over(count));
    };
    const double fullWaves = std::floor(perUnit / unit.resident);
    const double rest = perUnit - fullWaves * unit.resident;
    const double cycles = launches.count * (fullWaves * waveCycles(unit.resident) +
                                            (rest > 0 ? waveCycles(rest) : 0));
    const auto copy = [&](bool copied, double size) {
      return copied ? gpu.launchSeconds + 3 * size / gpu.memoryBytesPerSecond : 0;
    };
    seconds[index] = copy(aCopied_, ofA) + copy(bCopied_, ofB) +
                     launches.count * gpu.launchSeconds +
                     overlapped(cycles / gpu.cyclesPerSecond, bytes / gpu.memoryBytesPerSecond);
    if (slices == 0) continue;
    // Partial sums mostly stay in the cache, and are read four slices at a time.
    const double partialBytes = 2 * parts * batch * m * n * 4;
    seconds[index] += gpu.launchSeconds + partialBytes / (2.5 * gpu.memoryBytesPerSecond) +
                      parts * gpu.unit.latencyCycles / 4 / gpu.cyclesPerSecond;
  }
  return seconds;
}

}  // namespace wgemm

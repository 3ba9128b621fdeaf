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
                     const Profile& profile)
    : geometry(kernelGeometry),
      profile_(&profile),
      aBytes_(bytesOfElement(product, Slot::a)),
      bBytes_(bytesOfElement(product, Slot::b) * effort.scatter),
      outBytes_(bytesOfElement(product, Slot::out)),
      aCopied_(isRealigned(product, Slot::a)),
      bCopied_(isRealigned(product, Slot::b)),
      aBatched_(dependsOnBatch(product, Slot::a)),
      bBatched_(dependsOnBatch(product, Slot::b)) {
  const double wanted = effort.registers * kRegistersKept;
  const double registers = std::min<double>(
      wanted, std::min(profile.threadRegisters, profile.registers / geometry.threads));
  resident_ =
      std::max(1, std::min({profile.threads / geometry.threads,
                            static_cast<int>(profile.registers / (geometry.threads * registers)),
                            profile.workgroupStorage / std::max(geometry.workgroupBytes, 1)}));
  const double spilling = 1 + kSpillCost * (wanted - registers) / registers;
  const double transit = effort.storageTraffic / profile.cacheBytes;
  const double arithmetic = overlapped(effort.instructions / profile.lanes,
                                       effort.matrixMultiplies / profile.matrixMultiplies);
  const double traffic = overlapped(effort.workgroupTraffic / profile.workgroupBytes, transit);
  busy_ = {spilling * overlapped(arithmetic, traffic), effort.finishInstructions / profile.lanes};
  waiting_ = {
      profile.latencyCycles + spilling * kLoopStall * effort.instructions / geometry.threads,
      kFinishStall * effort.finishInstructions / geometry.threads};
  exposedCycles_ = kExposedTransit * transit;
}

double CostModel::seconds(const Extents& extents, int slices) const {
  const Profile& profile = *profile_;
  const std::int64_t allSteps = std::max<std::int64_t>(ceilDiv(extents.k, geometry.k), 1);
  const std::int64_t steps = ceilDiv(allSteps, std::max(slices, 1));
  const auto parts = static_cast<double>(ceilDiv(allSteps, steps));
  const double perUnit =
      std::ceil(static_cast<double>(workgroupCount(geometry, extents)) * parts / profile.units);

  // Workgroups that share a unit hide each other's waiting.
  const auto waveCycles = [&, count = static_cast<double>(steps)](double together) {
    return overlapped(together * busy_.over(count) + count * exposedCycles_, waiting_.over(count));
  };
  const double fullWaves = std::floor(perUnit / resident_);
  const double rest = perUnit - fullWaves * resident_;
  const double cycles = fullWaves * waveCycles(resident_) + (rest > 0 ? waveCycles(rest) : 0);

  const auto batch = static_cast<double>(extents.batch);
  const auto m = static_cast<double>(extents.m);
  const auto n = static_cast<double>(extents.n);
  const auto k = static_cast<double>(extents.k);
  const double ofA = (aBatched_ ? batch : 1) * m * k * aBytes_;
  const double ofB = (bBatched_ ? batch : 1) * n * k * bBytes_;
  const double bytes = ofA + ofB + batch * m * n * outBytes_;
  const auto copy = [&](bool copied, double size) {
    return copied ? profile.launchSeconds + 3 * size / profile.memoryBytesPerSecond : 0;
  };
  const double multiply =
      copy(aCopied_, ofA) + copy(bCopied_, ofB) + profile.launchSeconds +
      overlapped(cycles / profile.cyclesPerSecond, bytes / profile.memoryBytesPerSecond);
  if (slices == 0) return multiply;
  // Partial sums mostly stay in the cache, and are read four slices at a time.
  const double partialBytes = 2 * parts * batch * m * n * 4;
  return multiply + profile.launchSeconds + partialBytes / (2.5 * profile.memoryBytesPerSecond) +
         parts * profile.latencyCycles / 4 / profile.cyclesPerSecond;
}

CostModel::Split CostModel::bestSplit(const Extents& extents) const {
  const std::int64_t workgroups = std::max<std::int64_t>(workgroupCount(geometry, extents), 1);
  const std::int64_t most = std::clamp<std::int64_t>(extents.k / geometry.k, 1, kMostSlices);
  Split best{0, 0};
  // Only counts that just fill the units, once or a few times over, are worth a look.
  int tried = 0;
  for (const std::int64_t perUnit : {1, 2, 4, 8}) {
    const auto slices =
        static_cast<int>(std::clamp<std::int64_t>(profile_->units * perUnit / workgroups, 1, most));
    if (slices == tried) continue;
    tried = slices;
    const double time = seconds(extents, slices);
    if (best.slices == 0 || time < best.seconds) best = {slices, time};
  }
  return best;
}

}  // namespace wgemm

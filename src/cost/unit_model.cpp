#include "cost/unit_model.h"

#include <algorithm>
#include <cmath>

namespace wgemm {
namespace {

/// For each byte that a single thread zeroes. It is a guess: a word in two cycles.
constexpr double kZeroingCycles = 0.5;
/// No GPU gives a thread more, whatever its compiler would like.
constexpr double kMostRegisters = 256;

}  // namespace

double overlapped(double x, double y, double share) {
  const auto [less, more] = std::minmax(x, y);
  return more > 0 ? more + share * less * less / more : 0;
}

double meanFloor(double x, double doubt) {
  const auto integral = [](double to) {
    const double whole = std::floor(to);
    return whole * (to - (whole + 1) / 2);
  };
  return x > 0 ? (integral(x * (1 + doubt)) - integral(x * (1 - doubt))) / (2 * doubt * x) : 0;
}

UnitModel::UnitModel(const Geometry& geometry, const OpCounts& counts, double storesPerSector,
                     const ComputeUnit& unit, const Profile& profile, const Coefficients& fit)
    : fit_(&fit),
      gaps_(counts.gaps),
      leastWorkgroups_(counts.leastThreads / geometry.threads),
      tailSteps_(counts.tailSteps) {
  const LoopCoefficients& loop = fit.loops[counts.mainloop];
  const auto together = [&](double x, double y) { return overlapped(x, y, fit.partsOverlap); };
  const double threads = geometry.threads;

  // Only the compiler knows the registers, so a kernel near a cliff counts as partly over it.
  const double wanted = counts.registers * loop.registerShare + loop.registerBase;
  const double registers = std::min({wanted, 1.0 * unit.threadRegisters, unit.registers / threads});
  const double certain = std::floor(unit.registers / (threads * kMostRegisters));
  const double byRegisters =
      std::max(meanFloor(unit.registers / (threads * registers), fit.registerDoubt), certain);
  const int byOthers = std::min(unit.threads / geometry.threads,
                                unit.workgroupStorage / std::max(geometry.workgroupBytes, 1));
  resident_ = std::max(std::min(byRegisters, 1.0 * byOthers), 1.0);

  const double issued = counts.multiplies + unit.dotProductCost * counts.dotProducts +
                        loop.instruction * counts.instructions;
  const bool isRolled = counts.mainloop == OpCounts::kTiled && !counts.unrollsK;
  const double ofCode =
      isRolled ? fit.rolledSum * geometry.accumulators : fit.longCode * issued / threads;
  const double slowdown = (1 + fit.spill * (wanted - registers) / registers) * (1 + ofCode);

  const double matrixRate =
      unit.matrixMultiplies * (counts.matricesSumInF16 ? unit.f16SumsSpeedup : 1);
  const double matrixCycles = counts.matrixMultiplies / matrixRate;
  const double arithmetic = together(issued / unit.lanes, matrixCycles);
  const double transit = together(fit.storageByte * counts.storageTraffic / unit.cacheBytes,
                                  loop.lookup * counts.cacheLookups);
  const double traffic =
      together(loop.workgroupByte * counts.workgroupTraffic / unit.workgroupBytes, transit);
  // One subgroup cannot keep a scheduler busy with such blocks, though it can with smaller ones.
  if (counts.mainloop == OpCounts::kTiled && gaps_ == 0 && geometry.accumulators >= 128 &&
      threads <= unit.lanes) {
    gaps_ = fit.loneLargeBlock;
  }
  // Slow matrices are busy for most of a step, which leaves shorter gaps to fill.
  if (matrixCycles > traffic) gaps_ *= traffic / matrixCycles;
  const bool across = counts.prefetchesAcrossSteps;
  busy_ = {.eachStep = slowdown * together(arithmetic, traffic),
           .once = loop.epilogue * counts.epilogueInstructions / unit.lanes +
                   fit.storedRow * geometry.m * (storesPerSector - 1) +
                   (across ? fit.acrossSteps * transit : 0)};
  exposedCycles_ = loop.exposedTransit * transit;

  // Plain multiplies take so long that they hide a step's reads however those are prefetched.
  const double latency = unit.latencyCycles *
                         (across && counts.mainloop >= OpCounts::kMatrices ? fit.acrossLatency : 1);
  waiting_ = {.eachStep = latency * loop.stepLatency * (1 + fit.laterRead * counts.laterReads) +
                          slowdown * loop.stall * issued / threads,
              .once = fit.firstLatency * unit.latencyCycles +
                      loop.epilogueStall * counts.epilogueInstructions / threads +
                      (profile.zeroesFromOneThread ? kZeroingCycles * geometry.workgroupBytes : 0)};
  missCycles_ = latency * loop.missLatency;
}

double UnitModel::cycles(double workgroups, double steps, const Misses& misses) const {
  const double work = tailSteps_ > 0 ? steps : std::ceil(steps);
  const double whole = std::floor(work);
  const double waits = whole + fit_->tailWait * std::ceil((work - whole) * tailSteps_);
  const double busy = busy_.over(work) + work * fit_->partialLineByte * misses.partialLineBytes;
  const double waiting = waiting_.over(waits) + (misses.any ? waits * missCycles_ : 0);
  // Workgroups that share a unit hide each other's waiting.
  const auto wave = [&](double count) {
    const double unfilled =
        gaps_ * std::max(2 - count, 0.0) + std::max(leastWorkgroups_ - count, 0.0);
    return overlapped((count + unfilled) * busy + work * exposedCycles_, waiting,
                      fit_->waitingOverlap);
  };
  const double fullWaves = std::floor(workgroups / resident_);
  const double rest = workgroups - fullWaves * resident_;
  return fullWaves * wave(resident_) + std::min(rest, 1.0) * wave(std::max(rest, 1.0));
}

}  // namespace wgemm

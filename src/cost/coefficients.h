// The cost model's constants. docs/selection.md says how they are fitted to recorded timings.
// Latencies are shares of that of device memory.
#pragma once

#include <array>

namespace wgemm {

/// Those that differ with the kind of loop.
struct LoopCoefficients {
  /// A thread's registers are this share of those that are counted, and these more.
  double registerShare, registerBase;
  /// What each of these takes of a unit's time, relative to the hardware's rates.
  double instruction, workgroupByte, lookup, epilogue;
  /// Of each step along k, and what a miss of the cache adds to it.
  double stepLatency, missLatency;
  /// The share of a tile's transit in which nothing else runs.
  double exposedTransit;
  /// Cycles that one thread's instruction adds to its waiting: in the loop, and round it.
  double stall, epilogueStall;
};

struct Coefficients {
  std::array<LoopCoefficients, 4> loops;  ///< By `OpCounts::Mainloop`.

  double registerDoubt;    ///< How far a compiler's count may be off, as a share.
  double spill;            ///< The slowdown for each spilled share of the registers.
  double longCode;         ///< The slowdown for each instruction in the loop.
  double rolledSum;        ///< The slowdown for each of a thread's sums, if k is not unrolled.
  double loneLargeBlock;   ///< `OpCounts::gaps` of a tiled kernel with few threads of many sums.
  double storageByte;      ///< As `workgroupByte`.
  double partialLineByte;  ///< Cycles for each of `Misses::partialLineBytes`.
  double storedRow;        ///< Cycles for a tile's row and each further store to a sector.
  double firstLatency;     ///< Before the first step.
  double laterRead;        ///< The share of `stepLatency` that each of `OpCounts::laterReads` adds.
  double tailWait;         ///< Of each of `OpCounts::tailSteps`, relative to a whole step.
  /// Prefetching across steps adds these steps, and leaves this share of their latency.
  double acrossSteps, acrossLatency;

  /// How much shows of the shorter of two things that go on side by side: see `overlapped`.
  double partsOverlap, waitingOverlap, memoryOverlap;

  /// The time for a byte of each kind, relative to the bandwidth.
  double missedByte, cachedByte, writtenByte, partialSumByte;
  double narrowStore;    ///< Adds to `writtenByte` for each further store to a sector.
  double seamBytes;      ///< For each such store, where two tiles meet within a row.
  double burstOverhead;  ///< Bytes that each separate piece of a read costs.

  /// Of the kernel, and of a pass before or after it, relative to an empty dispatch.
  double launch, passLaunch;
  double sliceLatency;  ///< Of adding one more slice of k.
};

extern const Coefficients kFitted;

}  // namespace wgemm

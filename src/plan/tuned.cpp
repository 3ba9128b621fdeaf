#include "plan/tuned.h"

#include "plan/ranking.h"
#include "support/fail.h"
#include "table/key.h"
#include "table/lookup.h"

namespace wgemm {
namespace {

TuningKinds kindsOf(const Operation& operation, const LoopNest& canonical) {
  const std::string own = operation.tuningKind(canonical);
  if (!canonical.precision.f16Sums) return {own, own};
  LoopNest exact = canonical;
  exact.precision.f16Sums = false;
  return {own, operation.tuningKind(exact)};
}

/// Returns what the cost model ranks first in the bucket, or null if nothing applies.
const Candidate* favouriteIn(const ProblemShape& bucket, const std::vector<Candidate>& candidates,
                             const MappedNests& largest, const Target& target) {
  const std::vector<Algorithm> algorithms = algorithmsOf(candidates);
  if (algorithms.empty()) return nullptr;
  const ProblemShape sample = clampedTo(bucket, shapeOf(largest.canonical()));
  const auto shapeIn = [&](const Mapping& mapping) { return largest.convert(sample, mapping); };
  const std::vector<Rank> ranks = Ranking(target.profile, algorithms, shapeIn).ranks();
  const auto best = std::ranges::min_element(ranks, {}, &Rank::seconds);
  return algorithms[static_cast<std::size_t>(best - ranks.begin())].candidate;
}

/// Whether an entry for a plainer kind of problem gives way to a kernel that it never met. A user's
/// entries for rows do not, as release 0.1 promised to use them.
bool givesWayTo(const Candidate* favourite, bool isShipped) {
  if (favourite == nullptr) return false;
  return favourite->kernel->needsPermission() || (isShipped && favourite->kernel->needsBlocks());
}

}  // namespace

void addTuned(const TuningTable& table, const TuningTable* shipped, const Operation& operation,
              const MappedNests& largest, const Target& target,
              std::vector<Candidate>& candidates) {
  // A win on a device with fewer features says nothing about the kernels that the device lacked.
  const auto missedRival = [&](const TuningEntry& entry) -> std::string {
    Target lender = target;
    if (!keepToFeatures(lender.caps, entry.features)) return {};
    const Candidate* rival = favouriteIn(bucketOf(entry), candidates, largest, target);
    if (rival == nullptr) return {};
    if (candidateNamed(operation, largest, lender, rival->baseName).rejection.empty()) return {};
    return fmt::format("it was tuned with only {}, which ruled out {}", entry.features,
                       rival->baseName);
  };

  std::vector<Candidate> tuned;
  const auto addEntries = [&](const LoopNest& keyed, std::string_view lacking) {
    for (const auto& [entry, borrowed, isShipped] :
         entriesFor(table, shipped, keyed, kindsOf(operation, keyed), target)) {
      const ProblemShape bucket = bucketOf(*entry);
      if (std::ranges::find(tuned, bucket, &Candidate::tunedFor) != tuned.end()) continue;
      if (!lacking.empty() &&
          givesWayTo(favouriteIn(bucket, candidates, largest, target), isShipped))
        continue;
      Candidate& candidate =
          tuned.emplace_back(candidateNamed(operation, largest, target, entry->kernel));
      if (candidate.rejection.empty() && !borrowed.empty())
        candidate.rejection = missedRival(*entry);
      if (candidate.rejection.empty()) {
        candidate.slices = candidate.slices.value_or(candidate.needsSplitK ? 1 : 0);
        candidate.tunedFor = bucket;
        candidate.borrowed = borrowed;
        candidate.borrowed += lacking.substr(borrowed.empty() && !lacking.empty() ? 1 : 0);
      } else {
        candidate.rejection = "its entry in the tuning table is skipped: " + candidate.rejection;
      }
    }
  };
  addEntries(largest.canonical(), "");
  // Where a permission is of no use, it must not cost the problem its tuned kernel.
  LoopNest strict = largest.canonical();
  const bool wasSplit = std::exchange(strict.precision.splitF32, false);
  if (std::exchange(strict.precision.winograd, false) || wasSplit)
    addEntries(strict, " without splitF32 and winograd");
  // Nor must blocks, which release 0.1 did not have.
  for (const Operand operand : strict.operands()) {
    if (std::exchange(strict[operand].isBlocked, false)) addEntries(strict, " on weights in rows");
  }
  for (Candidate& candidate : tuned) candidates.push_back(std::move(candidate));
}

}  // namespace wgemm

#include "plan/tuned.h"

#include <algorithm>

#include "plan/select.h"
#include "support/fail.h"
#include "table/key.h"

namespace wgemm {
namespace {

/// What the cost model ranks first in the bucket, or null if nothing applies.
const Candidate* favouriteIn(const ProblemShape& bucket, const std::vector<Candidate>& candidates,
                             const Forms& forms, const Target& target) {
  const ProblemShape most = shapeOf(forms[Form::plain]);
  const ProblemShape sample{std::min(bucket.batch, most.batch), std::min(bucket.m, most.m),
                            std::min(bucket.n, most.n), std::min(bucket.k, most.k)};
  const std::vector<Algorithm> algorithms = algorithmsOf(candidates);
  if (algorithms.empty()) return nullptr;
  Ranking ranking(target.profile);
  for (const Algorithm& algorithm : algorithms) {
    ranking.add(algorithm, inForm(sample, algorithm.candidate->kernel->form(), forms));
  }
  const std::vector<Rank> ranks = ranking.ranks();
  const auto best = std::ranges::min_element(ranks, {}, &Rank::seconds);
  return algorithms[static_cast<std::size_t>(best - ranks.begin())].candidate;
}

/// What won on a device with fewer features says nothing of the kernels that it lacked.
std::string missedRival(const TuningEntry& entry, const std::vector<Candidate>& candidates,
                        const Forms& forms, const Target& target) {
  Target lender = target;
  if (!keepToFeatures(lender.caps, entry.features)) return {};
  const Candidate* rival = favouriteIn(bucketOf(entry), candidates, forms, target);
  if (rival == nullptr || candidateNamed(forms, lender, rival->baseName).refusal.empty()) return {};
  return fmt::format("it was tuned with only {}, which ruled out {}", entry.features,
                     rival->baseName);
}

}  // namespace

void addTuned(std::span<const FoundEntry> entries, const Forms& forms, const Target& target,
              std::vector<Candidate>& candidates) {
  std::vector<Candidate> tuned;
  for (const auto& [entry, borrowed] : entries) {
    const ProblemShape bucket = bucketOf(*entry);
    if (std::ranges::find(tuned, bucket, &Candidate::tunedFor) != tuned.end()) continue;
    Candidate& candidate = tuned.emplace_back(candidateNamed(forms, target, entry->kernel));
    if (candidate.refusal.empty() && !borrowed.empty())
      candidate.refusal = missedRival(*entry, candidates, forms, target);
    if (candidate.refusal.empty()) {
      candidate.slices = candidate.slices.value_or(0);
      candidate.tunedFor = bucket;
      candidate.borrowed = borrowed;
    } else {
      candidate.refusal = "its entry in the tuning table is skipped: " + candidate.refusal;
    }
  }
  for (Candidate& candidate : tuned) candidates.push_back(std::move(candidate));
}

}  // namespace wgemm

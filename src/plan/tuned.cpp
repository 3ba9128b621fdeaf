#include "plan/tuned.h"

#include <algorithm>

#include "plan/select.h"
#include "support/fail.h"
#include "tune/key.h"

namespace wgemm {
namespace {

/// What the cost model ranks first in the bucket, or null if nothing applies.
const Candidate* favouriteIn(const Extents& bucket, const std::vector<Candidate>& candidates,
                             const Forms& forms, const Target& target) {
  const Extents most = extentsOf(forms[Form::plain]);
  const Extents sample{std::min(bucket.batch, most.batch), std::min(bucket.m, most.m),
                       std::min(bucket.n, most.n), std::min(bucket.k, most.k)};
  const std::vector<Variant> variants = variantsOf(candidates);
  if (variants.empty()) return nullptr;
  Ranking ranking(target.profile);
  for (const Variant& variant : variants) {
    ranking.add(variant, inForm(sample, variant.candidate->kernel->form(), forms));
  }
  const std::vector<Rank> ranks = ranking.ranks();
  const auto best = std::ranges::min_element(ranks, {}, &Rank::seconds);
  return variants[static_cast<std::size_t>(best - ranks.begin())].candidate;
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
    const Extents bucket = bucketOf(*entry);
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

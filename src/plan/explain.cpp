// Planner::explain: the planner's own answers, put into words.
#include <algorithm>
#include <set>

#include "plan/operation_planner.h"
#include "support/fail.h"
#include "support/sort.h"

namespace wgemm {
namespace {

/// `tuned` is the kernel that a tuning table names, if any.
std::string reasonFor(const Verdict& verdict, const Verdict& winner, const std::string& tuned) {
  if (winner.kernel == tuned) {
    return verdict.chosen ? "the tuning table names it" : "the tuning table names another";
  }
  if (verdict.kernel == tuned) {
    return "its entry in the tuning table is skipped: it cannot bind these operands, this size is "
           "none of the typical ones, or others have taken all the shaders";
  }
  if (verdict.chosen)
    return fmt::format("estimated to take {:.4g} ms", winner.estimatedSeconds * 1e3);
  const double ratio = verdict.estimatedSeconds / winner.estimatedSeconds;
  if (ratio >= 1) return fmt::format("estimated to take {:.2f} times as long", ratio);
  return "it cannot bind operands this large, or gains too little to be worth another shader";
}

std::string noteOnEntry(const std::string& borrowed) {
  return borrowed.empty() ? "" : ", in a borrowed entry that was tuned " + borrowed;
}

std::string noteOnCalibration(const std::optional<std::string>& origin) {
  if (!origin) return {};
  return origin->empty() ? ", by this device's calibration"
                         : ", by a borrowed calibration that was measured " + *origin;
}

/// A run weighs only its own few schedules, so it may split k otherwise than a ranking of all
/// kernels.
std::optional<Rank> rankOfRun(const Ranking& ranking, std::size_t algorithm,
                              const Candidate& candidate, const std::string& kernel) {
  if (!kernel.starts_with(candidate.baseName)) return std::nullopt;
  for (const Estimate& estimate : ranking.estimates()) {
    if (estimate.algorithm == algorithm && candidate.name(estimate.slices) == kernel)
      return ranking.rankOf(estimate);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Verdict> OperationPlanner::explain(const Operands<Placement>& sizes) const {
  const Nominal actual = nominal(sizes);
  const MappedNests nests = operation_->map(actual.lowered.nest);
  std::vector<Verdict> verdicts;
  std::set<std::string> seen;
  std::string tuned;
  std::string borrowed;
  const Profile& profile = target_.profile;
  const std::vector<Algorithm> algorithms = algorithmsOf(candidates_);
  const Ranking ranking(profile, algorithms, nests);
  const std::vector<Rank> ranks = ranking.ranks();
  double worstLoss = 1;
  for (std::size_t index = 0; index < algorithms.size(); ++index) {
    const Candidate& candidate = *algorithms[index].candidate;
    const Rank rank =
        rankOfRun(ranking, index, candidate, actual.run.kernel).value_or(ranks[index]);
    const auto [slices, seconds, loss] = rank;
    const std::string name = candidate.name(slices);
    const bool chosen = name == actual.run.kernel;
    if (chosen) worstLoss = loss;
    if (candidate.isTunedFor(shapeOf(nests.canonical()))) {
      tuned = name;
      borrowed = candidate.borrowed;
    }
    // A single slice is no split, and is only ever taken for want of anything else.
    if ((slices == 1 && !chosen) || !seen.insert(name).second) continue;
    const Geometry& geometry = candidate.geometry;
    verdicts.push_back({name,
                        true,
                        chosen,
                        seconds,
                        {},
                        {geometry.threads, geometry.accumulators, geometry.workgroupBytes}});
  }
  sortBy(verdicts, [](const Verdict& v) { return std::pair(!v.chosen, v.estimatedSeconds); });
  for (Verdict& verdict : verdicts) verdict.reason = reasonFor(verdict, verdicts.front(), tuned);
  if (profile.gpus.size() > 1 && verdicts.front().kernel != tuned) {
    verdicts.front().reason = fmt::format(
        "over a range of {} GPUs, estimated to take at worst {:.2f} times as long as the fastest "
        "kernel for each",
        profile.name, worstLoss);
  }
  verdicts.front().reason += verdicts.front().kernel == tuned
                                 ? noteOnEntry(borrowed)
                                 : noteOnCalibration(calibrationOrigin_);

  for (const Failure& failure : target_.failures) {
    verdicts.push_back({failure.needs, false, false, 0,
                        fmt::format("its shader {}: {}", symptomOf(failure), failure.message)});
  }
  for (const Candidate& candidate : candidates_) {
    if (!candidate.rejection.empty())
      verdicts.push_back({candidate.baseName, false, false, 0, candidate.rejection});
  }
  return verdicts;
}

}  // namespace wgemm

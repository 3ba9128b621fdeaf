#include "contest.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "api/operations.h"
#include "plan/pieces.h"

namespace wgemm::selection {

Contest::Contest(const RecordedLayer& layer, const RecordedSize& size, const Target& target)
    : target_(&target),
      operation_(operationOf(layer.problem, target.caps)),
      largest_(operation_->map(operation_->lower().nest)),
      actual_(operation_->map(operation_->lower(size.shapes).nest)),
      offered_(enumerate(*operation_, largest_, target)) {
  keepToBudget(offered_);
  std::map<std::string, Entry> byKernel;
  for (const Timing& timing : size.timings) {
    const auto [found, isNew] = byKernel.try_emplace(timing.kernel);
    Entry& entry = found->second;
    if (isNew) {
      const auto listed = std::ranges::find(offered_, timing.kernel, &Candidate::baseName);
      entry.isOffered = listed != offered_.end() && listed->rejection.empty();
      entry.candidate =
          entry.isOffered ? *listed : candidateNamed(*operation_, largest_, target, timing.kernel);
    }
    if (!entry.candidate.rejection.empty()) continue;
    const Kernel& kernel = *entry.candidate.kernel;
    entry.counts = kernel.opCounts(largest_[kernel.mapping()], target);
    entry.use = kernel.memoryUse(largest_[kernel.mapping()]);
    entry.shape = entry.candidate.shapeIn(actual_);
    entry.timing = timing;
    entries.push_back(entry);
  }
}

double Contest::estimate(const Entry& entry, const Coefficients& coefficients) const {
  const CostModel cost(entry.candidate.geometry, entry.counts, entry.use,
                       {kNeverCut, kNeverCut, kNeverCut, kNeverCut}, target_->profile,
                       coefficients);
  return cost.seconds(entry.shape, entry.timing.slices)[0];
}

const Contest::Entry& Contest::choice() const {
  // A kernel's rank depends on its rivals, which include those that were never timed.
  const Ranking ranking(target_->profile, algorithmsOf(offered_), actual_);
  return *std::ranges::min_element(entries, {}, [&](const Entry& entry) {
    const int slices = entry.timing.slices;
    const ByGpu seconds = entry.candidate.cost.seconds(entry.shape, slices);
    return std::pair(!entry.isOffered, ranking.rankOf({0, slices, seconds}).seconds);
  });
}

const Contest::Entry& Contest::fastest() const {
  return *std::ranges::min_element(entries, {}, [](const Entry& e) { return e.timing.seconds; });
}

std::vector<Contest> contestsOf(const Recording& recording, bool heldOut, const Target& target) {
  std::vector<Contest> contests;
  for (const RecordedLayer& layer : recording.layers) {
    if (layer.heldOut != heldOut) continue;
    for (const RecordedSize& size : layer.sizes) {
      Contest contest(layer, size, target);
      if (!contest.entries.empty()) contests.push_back(std::move(contest));
    }
  }
  return contests;
}

Shares sharesOf(std::span<const Contest> contests) {
  Shares shares;
  for (const Contest& contest : contests) {
    const double share = contest.share();
    shares.geometricMean *= std::pow(share, 1.0 / static_cast<double>(contests.size()));
    shares.worst = std::min(shares.worst, share);
  }
  return shares;
}

DeviceCaps withVendorOnly(DeviceCaps caps) {
  caps.architecture = caps.description = "";
  return caps;
}

DeviceCaps withoutName(DeviceCaps caps) {
  caps.vendor = "";
  return withVendorOnly(std::move(caps));
}

DeviceCaps withoutMatrices(DeviceCaps caps) {
  caps.subgroupMatrix = false;
  return caps;
}

}  // namespace wgemm::selection

#include "plan/bind.h"

namespace wgemm {
namespace {

struct Attempt {
  bool isTuned;
  Rank rank;
  const Schedule* schedule;
};

/// A tuned kernel was measured to be fastest, so it goes first whatever the estimates say.
std::vector<Attempt> inOrderOfPreference(std::span<const Schedule> schedules,
                                         const MappedNests& actual, const Profile& profile) {
  // A problem of fixed sizes usually leaves nothing to decide.
  if (const std::optional<int> slices = schedules[0].algorithm().slices;
      slices && schedules.size() == 1) {
    return {{false, {.slices = *slices}, schedules.data()}};
  }
  std::vector<Algorithm> algorithms(schedules.size());
  std::ranges::transform(schedules, algorithms.begin(), &Schedule::algorithm);
  std::vector<Attempt> attempts;
  attempts.reserve(schedules.size());
  for (const Rank& rank : Ranking(profile, algorithms, actual).ranks()) {
    const Schedule& schedule = schedules[attempts.size()];
    const Candidate& candidate = *schedule.algorithm().candidate;
    const bool isTuned = candidate.tunedFor && candidate.isTunedFor(shapeOf(actual.canonical()));
    attempts.push_back({isTuned, rank, &schedule});
  }
  std::ranges::sort(attempts, {}, [](const Attempt& attempt) {
    return std::tuple(!attempt.isTuned, attempt.rank.seconds, attempt.schedule);
  });
  return attempts;
}

}  // namespace

Stage bestStage(std::span<const Schedule> schedules, const MappedNests& actual,
                const StoredTensor& out, const Operands<std::int64_t>& bufferBytes, Scratch scratch,
                const Target& target) {
  const auto build = [&](const Schedule& schedule, int slices,
                         Scratch room) -> std::optional<Stage> {
    StageBuilder builder(target, bufferBytes);
    if (out.bytes() > 0 && !schedule.addDispatches(actual, slices, room, target, builder))
      return std::nullopt;
    return builder.finish(schedule.algorithm().candidate->name(slices), out);
  };
  const std::vector<Attempt> attempts = inOrderOfPreference(schedules, actual, target.profile);
  std::optional<Stage> needsMore;
  for (const auto& [isTuned, rank, schedule] : attempts) {
    for (int slices = rank.slices;; slices /= 2) {
      std::optional<Stage> stage = build(*schedule, slices, {.offset = scratch.offset});
      if (!stage) break;
      if (stage->scratchBytes <= scratch.bytes) return std::move(*stage);
      if (!needsMore) needsMore = std::move(stage);
      if (slices <= 1 || schedule->algorithm().slices) break;
    }
  }
  if (!needsMore) failToBind(target.caps.limits);

  // A size that fits its bindings whole can need more scratch than a piece of a larger one. So the
  // last resort is to cut it further, into pieces that take turns with the scratch.
  for (const auto& [isTuned, rank, schedule] : attempts) {
    std::optional<Stage> stage =
        build(*schedule, schedule->algorithm().slices.value_or(1), scratch);
    if (stage && stage->scratchBytes <= scratch.bytes) return std::move(*stage);
  }
  return std::move(*needsMore);
}

std::int64_t leastScratch(std::span<const Schedule> schedules, const MappedNests& largest,
                          const Target& target) {
  const bool needsSplitK = mayLieApart(largest.canonical(), target.caps.limits) &&
                           std::ranges::any_of(schedules, &Algorithm::split, &Schedule::algorithm);
  std::optional<std::int64_t> least;
  for (const Schedule& schedule : schedules) {
    if (needsSplitK && !schedule.algorithm().split) continue;
    const std::optional<std::int64_t> bytes = schedule.leastScratch(largest, target);
    if (bytes) least = std::min(*bytes, least.value_or(kSaturated));
  }
  return least.value_or(0);
}

}  // namespace wgemm

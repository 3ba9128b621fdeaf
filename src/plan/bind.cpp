#include "plan/bind.h"

#include "support/sort.h"

namespace wgemm {
namespace {

constexpr std::string_view kWithoutSplitK =
    "; an input can lie so far from the output in its buffer only with split-K, which the option "
    "kernel, maxShaders or lazy has ruled out";

/// Holds the sums of enough tiles to fill a large GPU.
constexpr std::int64_t kScratchOfLargePiece = kMostPartialSumBytes / 4;

bool hasSplitK(std::span<const Schedule> schedules) {
  return std::ranges::any_of(schedules, &Algorithm::split, &Schedule::algorithm);
}

struct Attempt {
  bool isTuned;
  Rank rank;
  const Schedule* schedule;
};

/// A tuned kernel was measured to be fastest, so it goes first whatever the estimates say.
std::vector<Attempt> inOrderOfPreference(std::span<const Schedule> schedules,
                                         const ProblemShape& canonical,
                                         const Ranking::ShapeIn& shapeIn, const Profile& profile) {
  // A problem of fixed sizes usually leaves nothing to decide.
  if (const std::optional<int> slices = schedules[0].algorithm().slices;
      slices && schedules.size() == 1) {
    return {{false, {.slices = *slices}, schedules.data()}};
  }
  std::vector<Algorithm> algorithms(schedules.size());
  std::ranges::transform(schedules, algorithms.begin(), &Schedule::algorithm);
  std::vector<Attempt> attempts;
  attempts.reserve(schedules.size());
  for (const Rank& rank : Ranking(profile, algorithms, shapeIn).ranks()) {
    const Schedule& schedule = schedules[attempts.size()];
    attempts.push_back({schedule.algorithm().candidate->isTunedFor(canonical), rank, &schedule});
  }
  sortBy(attempts,
         [](const Attempt& attempt) { return std::pair(!attempt.isTuned, attempt.rank.seconds); });
  return attempts;
}

}  // namespace

Stage bestStage(std::span<const Schedule> schedules, const MappedNests& actual,
                const StoredTensor& out, const BufferRoom& room, const Target& target) {
  const Scratch& scratch = room.scratch;
  const auto build = [&](const Schedule& schedule, int slices,
                         Scratch limit) -> std::optional<Stage> {
    StageBuilder builder(target, room.bytes, room.reach, room.parts);
    if (out.bytes() > 0 && !schedule.addDispatches(actual, slices, limit, target, builder))
      return std::nullopt;
    return builder.finish(schedule.algorithm().candidate->name(slices), out);
  };
  const std::vector<Attempt> attempts = inOrderOfPreference(
      schedules, shapeOf(actual.canonical()),
      [&](const Mapping& mapping) { return shapeOf(actual[mapping]); }, target.profile);
  const Scratch usable{.offset = scratch.offset,
                       .bytes = std::min(scratch.bytes, room.usefulScratch)};
  // A size that fits its bindings whole can need more scratch than there is. It is then cut
  // further, into pieces that take turns with the scratch.
  const auto buildInPieces = [&](const Schedule& schedule, Scratch limit) {
    std::optional<Stage> stage = build(schedule, schedule.fewestSlices(), limit);
    if (stage && stage->scratchBytes > limit.bytes) stage.reset();
    return stage;
  };
  std::optional<Stage> needsMore;
  for (const auto& [isTuned, rank, schedule] : attempts) {
    for (int slices = rank.slices;; slices /= 2) {
      std::optional<Stage> stage = build(*schedule, slices, {.offset = scratch.offset});
      if (!stage) break;
      if (stage->scratchBytes <= usable.bytes) return std::move(*stage);
      if (!needsMore) needsMore = std::move(stage);
      if (slices <= 1 || !schedule->mayTakeFewerSlices()) break;
    }
    // Large pieces lose little, while the next schedule may be one that was chosen for a few rows.
    if (!needsMore || usable.bytes < kScratchOfLargePiece) continue;
    if (std::optional<Stage> stage = buildInPieces(*schedule, usable)) return std::move(*stage);
  }
  if (!needsMore) {
    const bool lacksSplitK =
        mayLieApart(actual.canonical(), target.caps.limits) && !hasSplitK(schedules);
    failToBind(target.caps.limits, lacksSplitK ? kWithoutSplitK : "");
  }

  for (const Attempt& attempt : attempts) {
    if (std::optional<Stage> stage = buildInPieces(*attempt.schedule, scratch))
      return std::move(*stage);
  }
  return std::move(*needsMore);
}

std::int64_t splitScratch(std::span<const Schedule> schedules, const MappedNests& largest,
                          const ProblemShape& sample, const Target& target) {
  const auto shapeIn = [&](const Mapping& mapping) { return largest.convert(sample, mapping); };
  const Attempt best = inOrderOfPreference(schedules, sample, shapeIn, target.profile).front();
  const auto bytesOf = [](ProblemShape shape) {
    shape.n = roundUp(shape.n, 4);
    return bytesOfSlice(shape);
  };
  const Mapping& mapping = best.schedule->kernel().mapping();
  const double slice = std::min(2 * bytesOf(shapeIn(mapping)), bytesOf(shapeOf(largest[mapping])));
  const auto sums =
      static_cast<std::int64_t>(std::min<double>(best.rank.slices * slice, kMostPartialSumBytes));
  return sums == 0 ? 0 : saturatingSum(sums, best.schedule->scratchBesideSums(largest));
}

std::int64_t leastScratch(std::span<const Schedule> schedules, const MappedNests& largest,
                          const Target& target) {
  const bool needsSplitK =
      mayLieApart(largest.canonical(), target.caps.limits) && hasSplitK(schedules);
  std::optional<std::int64_t> least;
  for (const Schedule& schedule : schedules) {
    if (needsSplitK && !schedule.algorithm().split) continue;
    const std::optional<std::int64_t> bytes = schedule.leastScratch(largest, target);
    if (bytes) least = std::min(*bytes, least.value_or(kSaturated));
  }
  return least.value_or(0);
}

}  // namespace wgemm

#include "plan/select.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/fail.h"

namespace wgemm {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
/// Another shader is worth its compile time if some size gets this much faster.
constexpr double kWorthwhileGain = 1.12;
/// A tuned kernel needs no gain to be taken, so this decides only its turn. It goes before a rival
/// that is just a little better at other sizes, and often spares that one a shader.
constexpr double kTunedCredit = kWorthwhileGain * kWorthwhileGain;

/// Goes from the least value of a size to its largest, in at most `count` steps of equal ratio.
std::vector<std::int64_t> ladder(const Size& size, int count) {
  std::vector<std::int64_t> values{size.value};
  if (size.fixed() || size.value <= size.factor) return values;
  const double range = static_cast<double>(size.value) / static_cast<double>(size.factor);
  const double ratio = std::max(2.0, std::pow(range, 1.0 / (count - 1)));
  for (double multiple = 1; multiple * 1.01 < range; multiple *= ratio) {
    values.push_back(std::llround(multiple) * size.factor);
  }
  return values;
}

/// Returns shapes that stand for all that the nest can take, the largest first, with at least one
/// in each bucket that is tuned.
std::vector<ProblemShape> samplesOf(const LoopNest& nest,
                                    const std::vector<Candidate>& candidates) {
  const std::array sizes{nest.batch(), nest.m(), nest.n(), nest.k()};
  constexpr std::array kStepsByVarying{1, 13, 7, 4, 3};
  const int count =
      kStepsByVarying[static_cast<std::size_t>(4 - std::ranges::count_if(sizes, &Size::fixed))];
  std::vector<ProblemShape> samples;
  for (const std::int64_t batch : ladder(sizes[0], count)) {
    for (const std::int64_t m : ladder(sizes[1], count)) {
      for (const std::int64_t n : ladder(sizes[2], count)) {
        for (const std::int64_t k : ladder(sizes[3], count)) samples.push_back({batch, m, n, k});
      }
    }
  }
  for (const Candidate& candidate : candidates) {
    const auto isInBucket = [&](const ProblemShape& shape) { return candidate.isTunedFor(shape); };
    if (!candidate.tunedFor || std::ranges::any_of(samples, isInBucket)) continue;
    samples.push_back(clampedTo(*candidate.tunedFor, samples.front()));
  }
  return samples;
}

[[noreturn]] void failWithoutKernel(const std::vector<Candidate>& candidates,
                                    const Target& target) {
  for (const Candidate& candidate : candidates) {
    const Failure* failure = candidate.kernel ? target.failure(candidate.needs()) : nullptr;
    if (failure == nullptr) continue;
    fail(ErrorCode::compileFailed, "{} {}, and no other kernel is left: {}", failure->needs,
         symptomOf(*failure), failure->message);
  }
  const Candidate& last = candidates.back();
  fail(ErrorCode::notApplicable, "the kernel {} does not apply: {}", last.baseName, last.rejection);
}

/// Takes schedules greedily, each time the one with the highest score. A kernel may be taken if a
/// tuning table names it, or if it is well ahead of those taken so far at some sample. Once a
/// sample has its tuned kernel, no other can gain there, whatever the estimates say.
class Selector {
 public:
  Selector(const std::vector<Candidate>& candidates, const MappedNests& largest,
           const Target& target)
      : algorithms_(algorithmsOf(candidates)), largest_(&largest), target_(&target) {
    if (algorithms_.empty()) failWithoutKernel(candidates, target);
    for (const ProblemShape& shape : samplesOf(largest.canonical(), candidates)) {
      const auto shapeIn = [&](const Mapping& mapping) { return largest.convert(shape, mapping); };
      Sample& sample = samples_.emplace_back();
      sample.ranks = Ranking(target.profile, algorithms_, shapeIn).ranks();
      for (std::size_t index = 0; index < algorithms_.size(); ++index) {
        if (algorithms_[index].candidate->isTunedFor(shape)) sample.tuned = index;
      }
    }
  }

  /// Takes up to `most` schedules.
  std::vector<Schedule> select(bool onlySplitK, std::size_t most) {
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < algorithms_.size(); ++index) {
      if (algorithms_[index].split || !onlySplitK) open.push_back(index);
    }
    for (Sample& sample : samples_) sample.best = kNever;

    std::vector<Schedule> schedules;
    while (schedules.size() < most) {
      const std::optional<std::size_t> index = takeBest(open);
      if (!index) break;
      const int slices = samples_.front().ranks[*index].slices;
      std::optional<Schedule> schedule =
          Schedule::create(algorithms_[*index], slices, *largest_, *target_);
      if (!schedule) continue;
      schedules.push_back(std::move(*schedule));
      for (Sample& sample : samples_) {
        sample.best =
            sample.tuned == index ? 0 : std::min(sample.best, sample.ranks[*index].seconds);
      }
    }
    return schedules;
  }

 private:
  struct Sample {
    std::vector<Rank> ranks;  ///< By algorithm.
    std::optional<std::size_t> tuned;
    double best = kNever;  ///< The least estimate among those taken, or 0 once `tuned` is.
  };

  /// Returns the sum of the logarithms of the algorithm's speedups, or nothing if it may not be
  /// taken.
  [[nodiscard]] std::optional<double> scoreOf(std::size_t index) const {
    double score = 0;
    bool isWorthwhile = false;
    for (const Sample& sample : samples_) {
      // The first choice has nothing to speed up, so any one reference will do for all rivals.
      const double before = sample.best == kNever ? 1 : sample.best;
      if (sample.tuned == index) {
        const double fastest = std::ranges::min(sample.ranks, {}, &Rank::seconds).seconds;
        score += std::log(before / (fastest / kTunedCredit));
        isWorthwhile = true;
      } else if (const double seconds = sample.ranks[index].seconds; seconds < sample.best) {
        score += std::log(before / seconds);
        isWorthwhile = isWorthwhile || sample.best > seconds * kWorthwhileGain;
      }
    }
    return isWorthwhile ? std::optional(score) : std::nullopt;
  }

  std::optional<std::size_t> takeBest(std::vector<std::size_t>& open) const {
    std::optional<std::size_t> best;
    std::optional<double> bestScore;
    for (const std::size_t index : open) {
      if (const std::optional<double> score = scoreOf(index); score > bestScore) {
        best = index;
        bestScore = score;
      }
    }
    std::erase(open, best);
    return best;
  }

  std::vector<Algorithm> algorithms_;
  const MappedNests* largest_;
  const Target* target_;
  std::vector<Sample> samples_;
};

}  // namespace

std::vector<Schedule> selectSchedules(const std::vector<Candidate>& candidates,
                                      const MappedNests& largest, const Target& target) {
  Selector selector(candidates, largest, target);
  const Limits& limits = target.caps.limits;
  const LoopNest& nest = largest.canonical();
  const std::optional<Shape> smallest = smallestPiece(nest, limits);
  const bool cutsK = smallest && smallest->back() != kNeverCut;
  const bool onlySplitK = cutsK && nest.isFixed();

  // Only split-K can cut k, or join operands that lie too far apart for one binding. It may never
  // be the fastest, so it is chosen by itself, and goes first so that it is sure of its shaders.
  std::vector<Schedule> schedules;
  if (!onlySplitK && (cutsK || mayLieApart(nest, limits))) schedules = selector.select(true, 1);
  std::ranges::move(selector.select(onlySplitK, std::numeric_limits<std::size_t>::max()),
                    std::back_inserter(schedules));
  if (schedules.empty()) {
    fail(ErrorCode::limitExceeded,
         "the operands cannot be cut into pieces within maxStorageBufferBindingSize, {} bytes",
         bindingLimit(limits));
  }
  return schedules;
}

}  // namespace wgemm

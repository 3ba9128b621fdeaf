#include "plan/select.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "support/fail.h"
#include "support/sort.h"

namespace wgemm {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
/// Another shader is worth its compile time if some size gets this much faster.
constexpr double kWorthwhileGain = 1.12;
/// A tuned kernel needs no gain to be taken, so this decides only its turn. It goes before a rival
/// that is just a little better at other sizes, and often spares that one a shader.
constexpr double kTunedCredit = kWorthwhileGain * kWorthwhileGain;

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

/// Returns the likely reason that a nest fits no binding, as the end of a message.
std::string_view whatIsNeverCut(const LoopNest& nest) {
  if (nest.phases() != nullptr) {
    return "; a transposed convolution must bind all of its filter's taps and input channels at "
           "once, and whole rows of its images";
  }
  if (nest.im2col) {
    return "; a convolution must bind whole rows of its images, and in NCHW all of their channels "
           "unless the filter is OIHW or constantB";
  }
  const bool hasDistantPairs = std::ranges::any_of(nest.operands(), [&](Operand operand) {
    return nest[operand].pairStride && !nest[operand].pairStride->is(0);
  });
  return hasDistantPairs ? "; a gate and its value must share a binding, so give large gated "
                           "weights interleaved, not in halves"
                         : "";
}

/// Takes schedules greedily, each time the one with the highest score. A kernel may be taken if a
/// tuning table names it, or if it is well ahead of those taken so far at some sample. Once a
/// sample has its tuned kernel, no other can gain there, whatever the estimates say.
class Selector {
 public:
  Selector(const std::vector<Candidate>& candidates, const MappedNests& largest,
           const Wishes& wishes, const Target& target)
      : algorithms_(algorithmsOf(candidates)),
        largest_(&largest),
        target_(&target),
        mostShaders_(wishes.mostShaders) {
    if (algorithms_.empty()) failWithoutKernel(candidates, target);
    for (const ProblemShape& shape : wishes.samples) {
      const auto shapeIn = [&](const Mapping& mapping) { return largest.convert(shape, mapping); };
      Sample& sample = samples_.emplace_back();
      sample.ranks = Ranking(target.profile, algorithms_, shapeIn).ranks();
      for (std::size_t index = 0; index < algorithms_.size(); ++index) {
        if (algorithms_[index].candidate->isTunedFor(shape)) sample.tuned = index;
      }
    }
  }

  /// Adds the schedule with split-K that serves all sizes best, if there is one within the cap.
  void selectOneWithSplitK() {
    Indices taken;
    takeBest(indicesOf(Split::always), taken, roomOrLeast(indicesOf(Split::always)));
    choose(taken);
  }

  void select(bool onlySplitK) {
    const Indices open = indicesOf(onlySplitK ? Split::always : Split::either);
    Indices taken = takeMany(open, roomOrLeast(open));
    // Under a tight cap, the shader of split-K's reduction may be better spent on another kernel.
    if (mostShaders_ && !onlySplitK) {
      Indices unsplit = takeMany(indicesOf(Split::never), roomOrLeast(open));
      if (logSeconds(unsplit) < logSeconds(taken)) taken = std::move(unsplit);
    }
    choose(taken);
  }

  /// Selects as if no permission were given, and returns whether that left room for split-K.
  bool selectWithoutPermissions() {
    isStrict_ = true;
    if (indicesOf(Split::always).empty()) return false;
    select(false);
    if (!hasSplitK()) selectOneWithSplitK();
    return hasSplitK();
  }

  [[nodiscard]] bool hasSplitK() const {
    return std::ranges::any_of(chosen, &Algorithm::split, &Schedule::algorithm);
  }

  std::vector<Schedule> chosen;

 private:
  using Indices = std::vector<std::size_t>;
  enum class Split : std::uint8_t { never, always, either };

  struct Sample {
    [[nodiscard]] double tunedSeconds() const {
      return std::ranges::min(ranks, {}, &Rank::seconds).seconds / kTunedCredit;
    }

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
        score += std::log(before / sample.tunedSeconds());
        isWorthwhile = true;
      } else if (const double seconds = sample.ranks[index].seconds; seconds < sample.best) {
        score += std::log(before / seconds);
        isWorthwhile = isWorthwhile || sample.best > seconds * kWorthwhileGain;
      }
    }
    return isWorthwhile ? std::optional(score) : std::nullopt;
  }

  [[nodiscard]] Indices indicesOf(Split split) const {
    Indices indices;
    for (std::size_t index = 0; index < algorithms_.size(); ++index) {
      if (isStrict_ && algorithms_[index].candidate->kernel->needsPermission()) continue;
      if (split == Split::either || algorithms_[index].split == (split == Split::always))
        indices.push_back(index);
    }
    return indices;
  }

  void choose(const Indices& taken) {
    for (const std::size_t index : taken) chosen.push_back(scheduleOf(index).value());
  }

  /// A cap that leaves nothing to run on gives way, one shader at a time.
  std::optional<std::size_t> roomOrLeast(const Indices& open) {
    std::optional<std::size_t> room = mostShaders_;
    for (Indices first; room && chosen.empty() && *room < Planner::kMaxShaders; ++*room) {
      if (takeBest(open, first, room)) break;
    }
    return room;
  }

  Indices takeMany(const Indices& open, std::optional<std::size_t> room) {
    Indices taken;
    while (takeBest(open, taken, room)) {
    }
    if (!room) return taken;
    // The first pick is an all-rounder. Once the others have taken some sizes off it, a specialist
    // may serve the rest better, or it may be needed no more.
    for (const std::size_t index : Indices(taken)) {
      std::erase(taken, index);
      takeBest(open, taken, room);
    }
    return taken;
  }

  /// Sets the best of each sample.
  void rate(const Indices& taken) {
    for (Sample& sample : samples_) {
      sample.best = kNever;
      for (const std::size_t index : taken) {
        sample.best =
            std::min(sample.best, sample.tuned == index ? 0 : sample.ranks[index].seconds);
      }
    }
  }

  /// Returns the sum over the samples of the logarithm of the least time.
  double logSeconds(const Indices& taken) {
    rate(taken);
    double sum = 0;
    for (const Sample& sample : samples_)
      sum += std::log(sample.best > 0 ? sample.best : sample.tunedSeconds());
    return sum;
  }

  /// Adds the best of `open` that has a schedule and keeps within `room` shaders, if there is any.
  bool takeBest(const Indices& open, Indices& taken, std::optional<std::size_t> room) {
    rate(taken);
    std::vector<std::pair<double, std::size_t>> scored;
    for (const std::size_t index : open) {
      if (std::ranges::count(taken, index) != 0) continue;
      if (const std::optional<double> score = scoreOf(index)) scored.emplace_back(-*score, index);
    }
    sortBy(scored);
    for (const auto& [loss, index] : scored) {
      taken.push_back(index);
      if (scheduleOf(index) && (!room || shaderCount(taken) <= *room)) return true;
      taken.pop_back();
    }
    return false;
  }

  const std::optional<Schedule>& scheduleOf(std::size_t index) {
    const auto [found, isNew] = schedules_.try_emplace(index);
    if (isNew) {
      const Algorithm& algorithm = algorithms_[index];
      // The partial sums of fewer slices than are fastest may still fit a binding.
      int slices = samples_.front().ranks[index].slices;
      do {
        found->second = Schedule::create(algorithm, slices, *largest_, *target_);
        slices /= 2;
      } while (!found->second && !algorithm.slices && slices > 0);
    }
    return found->second;
  }

  std::size_t shaderCount(const Indices& taken) {
    std::set<ShaderSet::Key> keys;
    for (const Schedule& schedule : chosen) schedule.addShaderKeys(keys);
    for (const std::size_t index : taken) scheduleOf(index).value().addShaderKeys(keys);
    return keys.size();
  }

  std::vector<Algorithm> algorithms_;
  const MappedNests* largest_;
  const Target* target_;
  std::optional<std::size_t> mostShaders_;
  bool isStrict_ = false;
  std::vector<Sample> samples_;
  std::map<std::size_t, std::optional<Schedule>> schedules_;
};

}  // namespace

std::vector<Schedule> selectSchedules(const std::vector<Candidate>& candidates,
                                      const MappedNests& largest, const Wishes& wishes,
                                      const Target& target) {
  Selector selector(candidates, largest, wishes, target);
  const Limits& limits = target.caps.limits;
  const LoopNest& nest = largest.canonical();
  const std::optional<Shape> smallest = smallestPiece(partOf(nest), limits);
  const bool cutsK = smallest && smallest->back() != kNeverCut;
  const bool onlySplitK = cutsK && nest.isFixed();

  // Only split-K can cut k, or join operands that lie too far apart for one binding. It may never
  // be the fastest, so it is chosen by itself, and goes first so that it is sure of its shaders.
  // Few binds have operands that far apart, so under a cap they get only the shaders that are left.
  const bool joins = !cutsK && mayLieApart(nest, limits);
  const bool joinsLast = joins && wishes.mostShaders;
  if (!onlySplitK && (cutsK || (joins && !joinsLast))) selector.selectOneWithSplitK();
  selector.select(onlySplitK);
  if (joinsLast && !selector.hasSplitK()) selector.selectOneWithSplitK();
  const auto hasPermission = [](const Schedule& it) { return it.kernel().needsPermission(); };
  if (joinsLast && !selector.hasSplitK() && std::ranges::any_of(selector.chosen, hasPermission)) {
    // A permission's further shaders must not cost the problem a bind that it would have had.
    Selector strict(candidates, largest, wishes, target);
    if (strict.selectWithoutPermissions()) return std::move(strict.chosen);
  }
  if (selector.chosen.empty()) {
    fail(ErrorCode::limitExceeded,
         "the operands cannot be cut into pieces within maxStorageBufferBindingSize, {} bytes{}",
         bindingLimit(limits), whatIsNeverCut(nest));
  }
  return std::move(selector.chosen);
}

}  // namespace wgemm

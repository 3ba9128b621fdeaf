#include "tune/search.h"

#include <algorithm>
#include <map>

#include "api/operations.h"
#include "kernels/kernel_name.h"
#include "plan/omitted_sizes.h"
#include "plan/operation_planner.h"
#include "support/fail.h"
#include "support/sort.h"
#include "table/key.h"
#include "table/lookup.h"
#include "tune/neighbours.h"
#include "tune/workload.h"

namespace wgemm {
namespace {

/// Guesses that are tried before any neighbour is.
constexpr std::size_t kOpening = 8;
/// The cost model is not this far wrong.
constexpr double kHopelessRatio = 8;
/// Holds a guess back for each better one with its tile, and each of its family, so that the
/// first few differ in more than details.
constexpr double kSameTile = 1.1, kSameFamily = 1.01;

/// A name without a split would leave the planner free to add one.
std::string withSplit(std::string_view kernel) {
  KernelName name = parseKernelName(kernel);
  name.slices = name.slices.value_or(0);
  return name.text();
}

}  // namespace

Search::Search(const AnyProblem& problem, const DeviceCaps& caps, const TuneOptions& options,
               const std::vector<Failure>& failures, const TuningTable& tuning)
    : Search(operationOf(standInFor(problem), caps, failures), caps, options, failures, tuning) {}

Search::Search(std::shared_ptr<const Operation> operation, const DeviceCaps& caps,
               const TuneOptions& options, const std::vector<Failure>& failures,
               const TuningTable& tuning)
    : operation_(std::move(operation)),
      target_(caps, failures, calibrationFor(tuning, caps)),
      largest_(operation_->map(operation_->lower().nest)),
      actual_(operation_->map(lowerAtLargestValid(*operation_, options.sizes, caps.limits).nest)),
      budget_(options.seconds),
      family_(options.family),
      entry_(
          keyOf(operation_->tuningKind(largest_.canonical()), shapeOf(actual_.canonical()), caps)) {
  checkSeconds(options.seconds);
  const auto [batch, m, n, k] = shapeOf(actual_.canonical());
  if (std::min({batch, m, n, k}) == 0)
    failInvalid("the problem is empty, so there is nothing to tune");
  if (family_.find(':') != std::string::npos) {
    failInvalid("family is \"{}\"; expected a family's name without settings", family_);
  }
  checkCaps(caps);
  const auto choice = [&](bool shipped, const TuningTable& table) {
    const OperationPlanner planner(operation_, caps, {.shippedTuning = shipped}, failures, table);
    return withSplit(planner.plan(options.sizes).run.kernel);
  };
  TuningTable untuned;
  if (const Calibration* found = calibrationFor(tuning, caps)) untuned.calibrations = {*found};
  entry_.defaultKernel = choice(false, untuned);
  for (const std::string& kernel : {choice(true, tuning), entry_.defaultKernel}) {
    if (tried_.insert(kernel).second) owed_.push_back(kernel);
  }
  listGuesses();
}

double Search::leastLoss(const ByGpu& seconds) const {
  double least = seconds[0] / fastest_[0];
  for (std::size_t gpu = 1; gpu < target_.profile.gpus.size(); ++gpu) {
    least = std::min(least, seconds[gpu] / fastest_[gpu]);
  }
  return least;
}

void Search::listGuesses() {
  const std::vector<Candidate> candidates = enumerate(*operation_, largest_, target_, family_);
  const std::vector<Algorithm> algorithms = algorithmsOf(candidates);
  const Ranking ranking(target_.profile, algorithms, actual_);
  fastest_ = ranking.fastest();

  std::vector<std::pair<Guess, const Candidate*>> ranked;
  for (const Estimate& estimate : ranking.estimates()) {
    if (estimate.slices == 1) continue;
    const Candidate* candidate = algorithms[estimate.algorithm].candidate;
    ranked.emplace_back(Guess{fmt::format("{},split={}", candidate->baseName, estimate.slices),
                              leastLoss(estimate.seconds)},
                        candidate);
  }
  if (ranked.empty()) {
    fail(ErrorCode::notApplicable, "the family {} does not apply: {}", family_,
         candidates.back().rejection);
  }
  sortBy(ranked, [](const auto& item) {
    return std::tie(item.first.rank, item.second, item.first.kernel);
  });

  std::map<std::string, double> penalties;
  const auto penalize = [&](const std::string& group, double factor) {
    double& penalty = penalties.try_emplace(group, 1 / factor).first->second;
    return penalty *= factor;
  };
  for (auto& [guess, candidate] : ranked) {
    if (guess.rank > kHopelessRatio) break;
    const std::string family(candidate->kernel->family());
    const Geometry& tile = candidate->geometry;
    guess.rank *= penalize(family, kSameFamily) *
                  penalize(fmt::format("{} {} {}", family, tile.m, tile.n), kSameTile);
    guesses_.push_back(std::move(guess));
  }
}

std::optional<std::string> Search::takeBest(std::vector<Guess>& guesses) {
  std::erase_if(guesses, [&](const Guess& guess) { return tried_.contains(guess.kernel); });
  if (guesses.empty()) return std::nullopt;
  return *tried_.insert(std::ranges::min_element(guesses, {}, &Guess::rank)->kernel).first;
}

std::optional<std::string> Search::propose(double elapsedSeconds) {
  if (!owed_.empty()) return owed_.front();
  if (elapsedSeconds >= budget_) return std::nullopt;
  // Two neighbours for each guess.
  const bool guessNext = tried_.size() < kOpening || tried_.size() % 3 == 0;
  std::optional<std::string> next = takeBest(guessNext ? guesses_ : neighbours_);
  return next ? next : takeBest(guessNext ? neighbours_ : guesses_);
}

void Search::report(const Trial& trial) {
  if (!owed_.empty()) owed_.pop_front();
  const bool ran = trial.error.empty() && trial.seconds > 0;
  if (!ran && firstError_.empty()) firstError_ = fmt::format("{}: {}", trial.kernel, trial.error);
  if (trial.kernel == entry_.defaultKernel) entry_.defaultSeconds = ran ? trial.seconds : 0;

  if (trial.kernel == leader_.kernel) {
    leader_ = ran ? trial : Trial{};
    return;
  }
  const bool isRematch = std::exchange(challenger_, std::nullopt) == trial.kernel;
  if (!ran) return;
  if (!family_.empty() && trial.kernel.starts_with(family_) && trial.seconds < familyBest_) {
    familyBest_ = trial.seconds;
    listNeighbours(trial.kernel);
  }
  if (leader_.kernel.empty()) {
    lead(trial);
  } else if (trial.seconds < leader_.seconds * kMargin) {
    if (isRematch) {
      lead(trial);
    } else {
      challenger_ = trial.kernel;
      owed_.insert(owed_.begin(), {leader_.kernel, trial.kernel});
    }
  }
}

void Search::lead(const Trial& trial) {
  leader_ = trial;
  if (family_.empty()) listNeighbours(trial.kernel);
}

void Search::listNeighbours(const std::string& kernel) {
  neighbours_.clear();
  for (const std::string& name : neighboursOf(kernel)) {
    const Candidate candidate = candidateNamed(*operation_, largest_, target_, name);
    if (!candidate.rejection.empty()) continue;
    const int slices = candidate.slices.value_or(0);
    const double rank = leastLoss(candidate.cost.seconds(candidate.shapeIn(actual_), slices));
    if (rank > kHopelessRatio) continue;
    neighbours_.push_back({fmt::format("{},split={}", candidate.baseName, slices), rank});
  }
}

TuningEntry Search::result() const {
  if (leader_.kernel.empty()) {
    fail(ErrorCode::internal, "no kernel that was tried gave a right result; {}", firstError_);
  }
  TuningEntry entry = entry_;
  entry.kernel = leader_.kernel;
  entry.seconds = leader_.seconds;
  return entry;
}

}  // namespace wgemm

// The tuner's search. It proposes kernels and is told how each did, so it needs no GPU or clock.
//
// The planner's present choice leads at first. The cost model's best guesses challenge it, and then
// take turns with the leader's neighbours. A challenger that seems faster must prove it in a
// rematch.
#pragma once

#include <algorithm>
#include <deque>
#include <limits>
#include <set>

#include "plan/ranking.h"
#include "wgemm/measure.h"

namespace wgemm {

class Search {
 public:
  /// A challenger must take less than this share of the leader's time, twice.
  static constexpr double kMargin = 0.98;

  /// Of `options`, only the budget, the sizes and the family are read.
  Search(std::shared_ptr<const Operation> operation, const DeviceCaps& caps,
         const TuneOptions& options, const std::vector<Failure>& failures = {},
         const TuningTable& tuning = {});
  Search(const AnyProblem& problem, const DeviceCaps& caps, const TuneOptions& options,
         const std::vector<Failure>& failures = {}, const TuningTable& tuning = {});

  /// The next value for `Options::kernel`, or nothing once the search is over. A rematch compiles
  /// nothing, and so is run even if the budget is spent.
  std::optional<std::string> propose(double elapsedSeconds);
  /// How long to time it for. The first takes longer, as an idle GPU's clocks are slow to rise.
  [[nodiscard]] double trialSeconds() const {
    return std::max(0.03, leader_.kernel.empty() ? std::min(budget_ / 10, 1.0) : 0);
  }
  /// For the kernel that was last proposed.
  void report(const Trial& trial);

  [[nodiscard]] const Trial& leader() const { return leader_; }
  /// Of the budget.
  [[nodiscard]] double fraction(double elapsedSeconds) const {
    return elapsedSeconds < budget_ ? elapsedSeconds / budget_ : 1;
  }
  /// Throws if no kernel has given a right result.
  [[nodiscard]] TuningEntry result() const;

 private:
  struct Guess {
    std::string kernel;
    double rank;  ///< The lower the sooner.
  };

  /// The device is one GPU of the range, so a kernel is as promising as it is on its best.
  [[nodiscard]] double leastLoss(const ByGpu& seconds) const;
  void listGuesses();
  void lead(const Trial& trial);
  void listNeighbours(const std::string& kernel);
  std::optional<std::string> takeBest(std::vector<Guess>& guesses);

  std::shared_ptr<const Operation> operation_;
  Target target_;
  MappedNests largest_, actual_;
  double budget_;
  std::string family_;
  TuningEntry entry_;

  std::deque<std::string> owed_;  ///< To be run whatever the time.
  std::vector<Guess> guesses_, neighbours_;
  std::set<std::string> tried_;
  ByGpu fastest_{};  ///< By the estimates.

  Trial leader_;
  /// In a search of one family, neighbours are of its fastest kernel, which need not lead.
  double familyBest_ = std::numeric_limits<double>::infinity();
  std::optional<std::string> challenger_;  ///< During a rematch.
  std::string firstError_;
};

}  // namespace wgemm

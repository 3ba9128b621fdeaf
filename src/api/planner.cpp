// The public planner. It picks the operation that a problem belongs to, and turns what the
// operation's planner throws into results.
#include "api/internals.h"
#include "api/operations.h"
#include "support/fail.h"

namespace wgemm {

struct Planner::State : OperationPlanner {
  using OperationPlanner::OperationPlanner;
};

Result<Planner> Planner::tryCreate(const AnyProblem& problem, const DeviceCaps& caps,
                                   const Options& options, const std::vector<Failure>& failures,
                                   const TuningTable& tuning) {
  return attempt([&] {
    checkCaps(caps);
    return Planner(std::make_shared<const State>(operationOf(problem, caps, failures), caps,
                                                 options, failures, tuning));
  });
}

const OperationPlanner& internalsOf(const Planner& planner) { return *planner.state_; }

const std::vector<Shader>& Planner::shaders() const { return state_->shaders(); }

std::int64_t Planner::packing() const { return state_->packing(); }

Result<Stage> Planner::tryRun(const Operands<Placement>& operands) const {
  return attempt([&] { return state_->run(operands); });
}

Result<std::int64_t> Planner::tryScratchBytes(const Operands<Placement>& sizes) const {
  return attempt([&] { return state_->scratchBytes(sizes); });
}

Result<Stage> Planner::tryPack(const Placement& b) const {
  return attempt([&] { return state_->pack(b); });
}

Result<Plan> Planner::tryPlan(const Operands<Placement>& sizes) const {
  return attempt([&] { return state_->plan(sizes); });
}

Result<std::vector<Verdict>> Planner::tryExplain(const Operands<Placement>& sizes) const {
  return attempt([&] { return state_->explain(sizes); });
}

}  // namespace wgemm

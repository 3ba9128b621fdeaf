// Planner::explain: the planner's own answers, put into words.
#include <algorithm>

#include "plan/planner_state.h"
#include "plan/select.h"
#include "support/fail.h"

namespace wgemm {
namespace {

std::string whyItLost(const Verdict& loser, const Verdict& winner) {
  const double ratio = loser.estimatedSeconds / winner.estimatedSeconds;
  if (ratio >= 1) return fmt::format("estimated to take {:.2f} times as long", ratio);
  return "it cannot bind operands this large, or gains too little to be worth another shader";
}

}  // namespace

Result<std::vector<Verdict>> Planner::tryExplain(const Operands<Placement>& sizes) const {
  return attempt([&] {
    const State::Nominal nominal = state_->nominal(sizes);
    const Forms forms(nominal.lowered.product);
    std::vector<Verdict> verdicts;
    for (const Option& option : optionsOf(state_->candidates)) {
      const auto [slices, seconds] = option.at(extentsOf(forms[option.candidate->kernel->form()]));
      const std::string name = option.candidate->name(slices);
      const bool chosen = name == nominal.run.kernel;
      // A single slice is no split, and is only ever taken for want of anything else.
      if (slices != 1 || chosen) verdicts.push_back({name, true, chosen, seconds, {}});
    }
    std::ranges::stable_sort(
        verdicts, {}, [](const Verdict& v) { return std::pair(!v.chosen, v.estimatedSeconds); });
    for (Verdict& verdict : verdicts) {
      if (!verdict.chosen) verdict.reason = whyItLost(verdict, verdicts.front());
    }

    for (const Failure& failure : state_->target.failures) {
      verdicts.push_back(
          {failure.needs, false, false, 0, "its shader did not compile: " + failure.message});
    }
    for (const Candidate& candidate : state_->candidates) {
      if (!candidate.refusal.empty())
        verdicts.push_back({candidate.baseName, false, false, 0, candidate.refusal});
    }
    return verdicts;
  });
}

}  // namespace wgemm

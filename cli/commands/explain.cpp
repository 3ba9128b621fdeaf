#include <nlohmann/json.hpp>
#include <set>

#include "commands/commands.h"
#include "json/forms.h"
#include "planning.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

/// The planner lists the best first.
std::vector<Verdict> bestOfEachFamily(const std::vector<Verdict>& verdicts) {
  std::set<std::string> families;
  std::vector<Verdict> best;
  for (const Verdict& verdict : verdicts) {
    const bool isFirst = families.insert(verdict.kernel.substr(0, verdict.kernel.find(':'))).second;
    if (isFirst || verdict.reason.starts_with("its entry in the tuning table"))
      best.push_back(verdict);
  }
  return best;
}

void printVerdicts(const std::vector<Verdict>& verdicts) {
  std::string_view lastHeading;
  for (const Verdict& verdict : verdicts) {
    std::string_view heading = verdict.applies ? "Lost" : "Does not apply";
    if (verdict.chosen) heading = "Chosen";
    if (heading != std::exchange(lastHeading, heading)) fmt::print("\n{}:\n", heading);
    fmt::print("  {}\n      {}\n", verdict.kernel, verdict.reason);
  }
}

struct ExplainCommand {
  void addOptions(const Command& command) {
    command.flag("--all", all, "List every candidate, not just each family's best");
    planning.addOptions(command);
  }

  void run() const {
    const auto [sketched, caps, planner] = planning.plan();
    const std::vector<Verdict> verdicts = planner.explain(sketched.sizes());
    if (planning.json) {
      const nlohmann::json report{{"adapter", caps.description},
                                  {"problem", problemToJson(sketched.problem)},
                                  {"kernel", verdicts.front().kernel},
                                  {"verdicts", verdicts}};
      fmt::print("{}\n", report.dump(2));
      return;
    }
    const std::vector<Verdict> shown = all ? verdicts : bestOfEachFamily(verdicts);
    fmt::print("{}{}{}\n", sketched.title, caps.description.empty() ? "" : " on ",
               caps.description);
    printVerdicts(shown);
    if (shown.size() < verdicts.size()) {
      fmt::print("\n--all lists the other {} candidates.\n", verdicts.size() - shown.size());
    }
  }

  Planning planning;
  bool all = false;
};

}  // namespace

void addExplain(const Command& program) {
  addCommand<ExplainCommand>(program, "explain",
                             "Show which kernel is chosen, and why no other is");
}

}  // namespace wgemm::cli

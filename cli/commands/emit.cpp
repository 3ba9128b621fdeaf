#include "commands/commands.h"
#include "planning.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

struct EmitCommand {
  void addOptions(const Command& command) { planning.addOptions(command); }

  void run() const {
    const Planned planned = planning.plan();
    const Plan plan = planned.planner.plan(planned.sketched.sizes());
    if (planning.json) {
      fmt::print("{}\n", toJson(plan));
      return;
    }
    for (std::size_t i = 0; i < plan.shaders.size(); ++i) {
      fmt::print("// Shader {} of {}: {}\n{}\n", i + 1, plan.shaders.size(), plan.shaders[i].label,
                 plan.shaders[i].source);
    }
  }

  Planning planning;
};

}  // namespace

void addEmit(const Command& program) {
  addCommand<EmitCommand>(program, "emit", "Print the WGSL, or with --json the whole plan");
}

}  // namespace wgemm::cli

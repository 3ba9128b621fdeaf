// Problems without data, such as `matmul 512x4096x4096 --dtype f16`.
#pragma once

#include "options/command.h"
#include "wgemm/host.h"
#include "wgemm/plan.h"

namespace wgemm::cli {

/// A problem, and the sizes that it is to run at.
struct Case {
  /// The form in which the planner takes the sizes.
  [[nodiscard]] Operands<Placement> sizes() const;

  std::string title;
  AnyProblem problem;
  Operands<HostTensor> operands;  ///< The inputs' types and shapes, with no data.
  std::vector<std::string> warnings{};
};

/// Takes the device, since it may ask a planner for the output's shape.
using Sketch = std::function<Case(const DeviceCaps&)>;

/// Gives `command` a subcommand for each operation. The one that is used sets `sketch`.
void addSketches(const Command& command, Sketch& sketch);

}  // namespace wgemm::cli

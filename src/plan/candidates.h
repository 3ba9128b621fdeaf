// Enumerates the kernels for a problem, and asks each whether it applies and what it costs.
#pragma once

#include <optional>

#include "cost/cost_model.h"
#include "plan/operation.h"

namespace wgemm {

struct Candidate {
  /// Returns the kernel's name with `slices` of k, in the form that `Options::kernel` takes.
  [[nodiscard]] std::string name(int slices) const;
  [[nodiscard]] std::string needs() const;
  /// Whether a tuning table names it for this shape of the canonical mapping.
  [[nodiscard]] bool isTunedFor(const ProblemShape& canonical) const;
  [[nodiscard]] ProblemShape shapeIn(const MappedNests& nests) const {
    return shapeOf(nests[kernel->mapping()]);
  }

  std::shared_ptr<const Kernel> kernel{};  ///< Null if its whole family is rejected.
  std::string baseName{};
  std::string rejection{};  ///< Why it is not considered. If this is empty, the next two are set.
  Geometry geometry{};
  CostModel cost{};
  /// From `split=N`: 0 writes the output directly, and more means split-K with N slices.
  std::optional<int> slices{};
  bool needsSplitK = false;                ///< Its operands are too many for one dispatch to bind.
  std::optional<ProblemShape> tunedFor{};  ///< The bucket for which a tuning table names it.
  std::string borrowed{};                  ///< As in `FoundEntry`.
  std::string overBudget{};                ///< Why the profile advises against it, if it does.
  std::string_view ownNeeds{};             ///< Takes the place of the kernel's, unless it is empty.
};

/// Lists the operation's kernels. `forced`, as in `Options::kernel`, keeps to one family and
/// overrides some of its settings.
std::vector<Candidate> enumerate(const Operation& operation, const MappedNests& largest,
                                 const Target& target, std::string_view forced = {});

/// Rejects those that are over the profile's budget, unless no other applies.
void keepToBudget(std::vector<Candidate>& candidates);

/// Returns the one kernel with this full name. Whatever is wrong with the name is its rejection.
Candidate candidateNamed(const Operation& operation, const MappedNests& largest,
                         const Target& target, const std::string& name);

}  // namespace wgemm

// Enumerates the kernels for a problem, and asks each whether it applies.
#pragma once

#include <optional>

#include "cost/cost_model.h"

namespace wgemm {

/// A product in each form that it has.
class Forms {
 public:
  explicit Forms(const Product& lowered);
  [[nodiscard]] const Product& lowered() const { return lowered_; }
  [[nodiscard]] const Product& operator[](Form form) const {
    return arranged_[static_cast<std::size_t>(form)].value();
  }
  [[nodiscard]] bool has(Form form) const {
    return arranged_[static_cast<std::size_t>(form)].has_value();
  }

 private:
  Product lowered_;
  std::array<std::optional<Product>, kForms.size()> arranged_;
};

struct Candidate {
  /// The kernel's name with `slices` of k: a string that `Options::kernel` takes.
  [[nodiscard]] std::string name(int slices) const;
  [[nodiscard]] std::string needs() const;
  /// Whether a tuning table names it for these extents of the plain form.
  [[nodiscard]] bool isTunedFor(const ProblemShape& plain) const;

  std::shared_ptr<const Kernel> kernel;  ///< Null for a family that refuses as a whole.
  std::string baseName;
  std::string refusal;
  CostModel cost;  ///< If there is no refusal.
  /// From `split=N`: 0 writes the output directly, and more goes through scratch in N slices.
  std::optional<int> slices;
  /// The bucket, of the plain form's extents, for which a tuning table names it.
  std::optional<ProblemShape> tunedFor{};
  std::string borrowed{};  ///< As `FoundEntry` has it.
  /// Why the profile advises against it, or empty.
  std::string overBudget{};
};

/// With `forced`, as in `Options::kernel`, just that family, with those settings.
std::vector<Candidate> enumerate(const Forms& forms, const Target& target, std::string_view forced);

/// Refuses those that are over the profile's budget, unless no other applies.
void keepToBudget(std::vector<Candidate>& candidates);

/// The one kernel with this full name. Whatever is wrong with the name becomes its refusal.
Candidate candidateNamed(const Forms& forms, const Target& target, const std::string& name);

}  // namespace wgemm

// Kernels differ in how they want a problem's axes assigned to batch, m, n and k. A mapping
// rewrites the loop nest to suit one of them, which changes how the problem is run and not what it
// computes.
#pragma once

#include <forward_list>
#include <utility>

#include "problem/loop_nest.h"

namespace wgemm {

struct Mapping {
  void (*apply)(LoopNest& lowered);
  /// Converts a shape from the canonical mapping to this one, so that sizes can be sampled without
  /// lowering each. `largest` is in this mapping. Null means that the shape is the same.
  ProblemShape (*convert)(ProblemShape canonical, const LoopNest& largest) = nullptr;
};

/// A loop nest in each mapping that is asked for. It fills in lazily, so it is not thread-safe.
class MappedNests {
 public:
  MappedNests(LoopNest lowered, const Mapping& canonical)
      : lowered_(std::move(lowered)), canonical_(&canonical) {}

  [[nodiscard]] const LoopNest& lowered() const { return lowered_; }
  /// Sizes are sampled, and tuning tables are keyed, in this mapping.
  [[nodiscard]] const LoopNest& canonical() const { return (*this)[*canonical_]; }

  const LoopNest& operator[](const Mapping& mapping) const {
    for (const auto& [known, nest] : nests_) {
      if (known == &mapping) return nest;
    }
    LoopNest& nest = nests_.emplace_front(&mapping, lowered_).second;
    mapping.apply(nest);
    return nest;
  }

  [[nodiscard]] ProblemShape convert(const ProblemShape& canonical, const Mapping& mapping) const {
    return mapping.convert != nullptr ? mapping.convert(canonical, (*this)[mapping]) : canonical;
  }

 private:
  LoopNest lowered_;
  const Mapping* canonical_;
  mutable std::forward_list<std::pair<const Mapping*, LoopNest>> nests_;
};

}  // namespace wgemm

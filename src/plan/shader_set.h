// The shaders of one problem.
#pragma once

#include <set>

#include "plan/candidates.h"

namespace wgemm {

/// `owner` is always the candidate whose kernel listed the passes.
class ShaderSet {
 public:
  /// Holds what is compiled into a pass, so that passes with equal keys have the same source.
  using Key = std::pair<std::string, std::vector<std::int64_t>>;
  static Key keyOf(const Pass& pass, const Candidate& owner);

  /// Whether the passes are sure to stay within `Planner::kMaxShaders`. It writes no WGSL.
  [[nodiscard]] bool hasRoomFor(const Passes& passes, const Candidate& owner) const;
  /// Writes the pass's shader and returns its index, which equal sources share.
  std::size_t add(const Pass& pass, const Candidate& owner, const Target& target);

  std::vector<Shader> shaders;

 private:
  std::set<Key> keys_;
};

}  // namespace wgemm

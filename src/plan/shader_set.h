// The shaders of one problem.
#pragma once

#include <set>

#include "plan/candidates.h"

namespace wgemm {

/// Passes with equal keys get the same source, so shaders can be counted before any is written.
using ShaderKey = std::pair<std::string, std::vector<std::int64_t>>;
/// `owner` is the candidate whose kernel listed the pass.
ShaderKey shaderKeyOf(const Pass& pass, const Candidate& owner);

class ShaderSet {
 public:
  /// Writes the pass's shader and returns its index, which equal sources share.
  std::size_t add(const Pass& pass, const Candidate& owner, const Target& target);

  std::vector<Shader> shaders;
};

}  // namespace wgemm

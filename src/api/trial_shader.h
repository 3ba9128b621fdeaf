// Tells a shader that failed because of its problem from one that the device would never compile.
#pragma once

#include <optional>

#include "wgemm/plan.h"

namespace wgemm {

/// A small shader with the same `Shader::needs`, for needs that are the device's to meet, such as
/// subgroups or a kind of matrix. If it does not compile either, the failure would recur in any
/// problem. Empty for all other needs, whose failure says nothing about other problems.
std::optional<Shader> trialShaderFor(const std::string& needs, const DeviceCaps& caps);

}  // namespace wgemm

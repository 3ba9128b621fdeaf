// What to say when a model has no tensor of the name that was given.
#pragma once

#include <string>
#include <vector>

namespace wgemm::cli {

/// A model has hundreds of tensors, so only the `names` nearest to `wanted` are listed. If that is
/// empty, the message says how to name one.
std::string describeMissingTensor(const std::string& wanted, const std::vector<std::string>& names);

}  // namespace wgemm::cli

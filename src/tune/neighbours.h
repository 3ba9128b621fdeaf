// The kernels that differ from one by a single step of a single setting.
#pragma once

#include <string>
#include <vector>

namespace wgemm {

/// `kernel` is a full name with its split. The names that come back need not be valid or apply.
std::vector<std::string> neighboursOf(const std::string& kernel);

}  // namespace wgemm

// Warnings about masks and lengths that are valid, and seldom mean what their author meant.
#pragma once

#include <string>
#include <vector>

#include "wgemm/host.h"

namespace wgemm::cli {

/// This needs no data, and takes shapes that have not been checked.
std::vector<std::string> doubtfulShapes(const Operands<HostTensor>& operands);

std::vector<std::string> doubtfulValues(const Operands<HostTensor>& operands);

}  // namespace wgemm::cli

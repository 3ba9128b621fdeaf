// The corpus's fills: see tests/corpus/README.md.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "wgemm/problem.h"

namespace wgemm::test {

/// Gives the value at an index. Call it once for each, in row-major order.
using Fill = std::function<double(const Shape& index)>;

Fill parseFill(const nlohmann::json& form, std::uint32_t seed);

}  // namespace wgemm::test

// Levenberg and Marquardt's method, with derivatives by differences.
#pragma once

#include <functional>
#include <vector>

namespace wgemm::selection {

using Vector = std::vector<double>;

/// Moves `x` to a local minimum of the sum of the squared residuals.
Vector leastSquares(Vector x, const std::function<Vector(const Vector&)>& residuals, int rounds);

}  // namespace wgemm::selection

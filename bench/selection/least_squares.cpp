#include "least_squares.h"

#include <numeric>

namespace wgemm::selection {
namespace {

/// Wide enough to see over the small steps in the cost model.
constexpr double kDifference = 0.01;

double dot(const Vector& x, const Vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
Vector solve(std::vector<Vector> matrix, Vector right) {
  for (std::size_t pivot = 0; pivot < right.size(); ++pivot) {
    for (std::size_t row = 0; row < right.size(); ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t i = pivot; i < right.size(); ++i)
        matrix[row][i] -= factor * matrix[pivot][i];
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t i = 0; i < right.size(); ++i) right[i] /= matrix[i][i];
  return right;
}

}  // namespace

Vector leastSquares(Vector x, const std::function<Vector(const Vector&)>& residuals, int rounds) {
  Vector current = residuals(x);
  double damping = 1;
  for (int round = 0; round < rounds; ++round) {
    std::vector<Vector> slopes;
    for (std::size_t i = 0; i < x.size(); ++i) {
      Vector moved = x;
      const double difference = round % 2 == 0 ? kDifference : -kDifference;
      moved[i] += difference;
      Vector& slope = slopes.emplace_back(residuals(moved));
      for (std::size_t j = 0; j < slope.size(); ++j)
        slope[j] = (slope[j] - current[j]) / difference;
    }
    std::vector<Vector> curvature(x.size());
    Vector gradient;
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (const Vector& slope : slopes) curvature[i].push_back(dot(slopes[i], slope));
      gradient.push_back(dot(slopes[i], current));
    }
    for (int attempt = 0; attempt < 6; ++attempt, damping *= 4) {
      std::vector<Vector> damped = curvature;
      for (std::size_t i = 0; i < x.size(); ++i) damped[i][i] += damping;
      Vector next = solve(std::move(damped), gradient);
      for (std::size_t i = 0; i < x.size(); ++i) next[i] = x[i] - next[i];
      Vector after = residuals(next);
      if (!(dot(after, after) < dot(current, current))) continue;
      x = std::move(next);
      current = std::move(after);
      damping /= 8;
      break;
    }
  }
  return x;
}

}  // namespace wgemm::selection

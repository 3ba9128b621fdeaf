// The float64 reference. It is written from the problem's definition and shares nothing with the
// planner, so that a fault in the lowering cannot hide in both.
#pragma once

#include <cmath>
#include <memory>

#include "host/view.h"

namespace wgemm::host {

/// What a kernel may do to one of the two factors as it loads it.
struct Factor {
  Factor(DType dtype, bool mayNarrow)
      : narrowed(mayNarrow && dtype != DType::f16),
        minNormal(mayNarrow || dtype == DType::f16 ? 0x1p-14 : 0x1p-126) {}

  bool narrowed;     ///< It may be rounded to f16.
  double minNormal;  ///< Below this it may be flushed to zero.
};

/// An exact value, and how far from it a correct kernel may be.
struct Bounded {
  double value = 0;
  double bound = 0;
  bool isArbitrary = false;  ///< Any result is right: see `Sum::isSpoilt`.
};

/// One output before the epilogue, with what its error bound needs to know.
struct Sum {
  double value = 0;
  double magnitude = 0;  ///< The sum of |a||b|.
  double flushable = 0;  ///< The part of that whose a or b is subnormal.
  double moved = 0;      ///< How far errors in a can move it: from 8 bits, or from its activation.
  /// With `splitF32`: the sums of |a| and of |b|, and the largest of each.
  std::array<double, 2> totals{}, maxima{};
  /// With `winograd`: `magnitude` for the transformed terms, and whether its tile has an input that
  /// is not finite.
  double transformed = 0;
  bool isSpoilt = false;
};

/// The two factors of a product's terms.
struct Factors {
  void add(Sum& sum, double x, double y) const {
    const double term = x * y;
    sum.value += term;
    sum.magnitude += std::abs(term);
    if (std::abs(x) < a.minNormal || std::abs(y) < b.minNormal) sum.flushable += std::abs(term);
    if (!areSplit) return;
    sum.totals = {sum.totals[0] + std::abs(x), sum.totals[1] + std::abs(y)};
    sum.maxima = {std::max(sum.maxima[0], std::abs(x)), std::max(sum.maxima[1], std::abs(y))};
  }
  void add(Sum& sum, const Bounded& x, double y) const {
    add(sum, x.value, y);
    if (x.bound == 0) return;
    sum.moved += x.bound * std::abs(y);
    sum.magnitude += x.bound * std::abs(y);
    sum.totals[0] += x.bound;
    sum.maxima[0] = std::max(sum.maxima[0], std::abs(x.value) + x.bound);
  }

  Factor a, b;
  bool areSplit = false;  ///< Each may be split into two halves of f16.
};

/// A matrix product or a convolution on particular operands.
class Product {
 public:
  Product(Factor a, Factor b) : factors{a, b} {}
  Product(const Product&) = delete;
  Product& operator=(const Product&) = delete;
  virtual ~Product() = default;

  /// The output at `index`, which has one entry for each axis of `shape`.
  [[nodiscard]] virtual Sum at(const Shape& index) const = 0;

  /// Makes the product take the epilogue's `inputActivation` of a, whose type is `dtype`.
  void activateInput(const Epilogue& epilogue, DType dtype);
  /// Returns what the product takes for an element of a.
  [[nodiscard]] Bounded input(double element) const {
    return inputActivation_ ? activatedInput(element) : Bounded{element};
  }

  Factors factors;
  Shape shape;
  std::int64_t terms = 0;  ///< In each sum.
  /// The axis of the output columns or channels. A product with a 1-D b has none.
  std::optional<std::size_t> channelAxis;

 private:
  [[nodiscard]] Bounded activatedInput(double element) const;

  std::optional<Epilogue> inputActivation_;  ///< With that activation and its slope as its own.
};

/// These check the inputs' shapes against each other.
std::unique_ptr<Product> integerProductOf(const Matmul& problem,
                                          const Operands<HostTensor>& operands);
std::unique_ptr<Product> productOf(const Matmul& problem, const Operands<HostTensor>& operands);
std::unique_ptr<Product> productOf(const Conv2d& problem, const Operands<HostTensor>& operands);
std::unique_ptr<Product> productOf(const Conv1d& problem, const Operands<HostTensor>& operands);
std::unique_ptr<Product> productOf(const ConvTranspose& problem,
                                   const Operands<HostTensor>& operands);

}  // namespace wgemm::host

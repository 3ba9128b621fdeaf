// The two operands of a matmul, as the reference reads them.
#pragma once

#include "host/reference.h"

namespace wgemm::host {

/// An operand with K split off: the remaining axes say where each run of K values starts.
struct Vectors {
  Vectors(std::string_view name, const HostTensor& tensor, bool kIsLast);

  /// Adds an axis of size 1 with `after` axes behind it.
  void insertAxis(std::ptrdiff_t after);
  /// Returns the values of the vector that the output at `index` reads.
  [[nodiscard]] auto at(const Shape& index) const {
    return [this, start = starts.offsetAt(index)](std::int64_t i) {
      return starts.at(start + i * step);
    };
  }

  View starts;
  std::int64_t k = 0, step = 0;
};

/// A product whose b is a stack of matrices that broadcasts against a's.
class MatrixProduct : public Product {
 protected:
  /// `format` is that of b's blocks, if it has any.
  MatrixProduct(const Matmul& problem, const Operands<HostTensor>& operands, Factor b,
                const Format* format = nullptr);

  [[nodiscard]] const Vectors& a() const { return a_; }
  [[nodiscard]] const Vectors& b() const { return b_; }

 private:
  /// Sets `shape`, if the two have one in common.
  bool broadcast(const Shape& first, const Shape& second);

  Vectors a_, b_;
};

}  // namespace wgemm::host

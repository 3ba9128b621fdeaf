// Attention in float64, with the error bound of docs/accuracy.md.
#pragma once

#include "host/bound.h"

namespace wgemm::host {

class AttentionReference {
 public:
  /// Checks the inputs' shapes against each other.
  AttentionReference(const Attention& attention, const Operands<HostTensor>& operands);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The output at this position in row-major order. Those of one row are cheaper in succession.
  [[nodiscard]] Bounded at(std::int64_t position);

 private:
  /// A key that the row sees, or its sink.
  struct Term {
    std::optional<std::int64_t> valuesAt;  ///< The offset of the key's row of V.
    Bounded logit;
    double weight = 0;           ///< After the softmax.
    double least = 0, most = 0;  ///< The weight that a kernel may give it, on the same scale.
    double value = 0;            ///< In the column at hand. A sink's is 0.
  };

  void checkShapes();
  /// Returns nothing for a key that the mask hides.
  [[nodiscard]] std::optional<Bounded> logitOf(std::int64_t batch, std::int64_t head,
                                               std::int64_t query, std::int64_t key) const;
  /// Rows count over the batch, the heads and the queries.
  void listTerms(std::int64_t row);
  void weighTerms();
  /// For the column whose values the terms hold.
  [[nodiscard]] double boundOf(double exact) const;

  const Attention& attention_;
  View q_, k_, v_;
  std::optional<View> mask_, sinks_, lengths_;
  Shape shape_;
  std::int64_t group_ = 1;
  double scale_ = 1;
  bool mayUseF16_;  ///< Whether a kernel may multiply with f16 matrices.

  // The row at hand, which is kept for its other columns.
  std::int64_t row_ = -1;
  std::vector<double> query_;
  std::vector<Term> terms_;
  double largestWeight_ = 0;
  double rescales_ = 0;  ///< How often a kernel may rescale the row's running sums.
};

}  // namespace wgemm::host

// Turns products that fit their bindings into dispatches, bindings and parameter bytes.
#pragma once

#include "kernels/kernel.h"
#include "wgemm/plan.h"

namespace wgemm {

class StageBuilder {
 public:
  /// `bufferBytes` keeps the padding of a last row from taking a binding past its buffer.
  StageBuilder(const Limits& limits, std::int64_t dispatchFlops,
               const Operands<std::int64_t>& bufferBytes)
      : limits_(&limits), dispatchFlops_(dispatchFlops), bufferBytes_(bufferBytes) {}

  /// Adds nothing, and returns false, if the operands that share the output's binding are too far
  /// apart for one.
  [[nodiscard]] bool add(Product piece, const Geometry& geometry, std::size_t shader);

  Stage stage;

 private:
  Binding addParameters(const Product& piece, std::int64_t firstWorkgroup);

  const Limits* limits_;
  std::int64_t dispatchFlops_;
  Operands<std::int64_t> bufferBytes_;
};

}  // namespace wgemm

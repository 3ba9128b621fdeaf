// Matrix multiplication and convolution, as one operation.
#pragma once

#include "gemm/lowering/convolution.h"
#include "plan/operation.h"

namespace wgemm {

class Gemm final : public Operation {
 public:
  /// Throws unless each of the problem's fields is valid by itself.
  explicit Gemm(GemmProblem problem, const DeviceCaps& caps = {},
                const std::vector<Failure>& failures = {});

  [[nodiscard]] Declaration declaration() const override { return declaration_; }
  [[nodiscard]] std::span<const Family* const> families() const override;
  [[nodiscard]] const Mapping& canonicalMapping() const override;
  [[nodiscard]] std::string tuningKind(const LoopNest& canonical) const override;
  [[nodiscard]] double flops(const LoopNest& lowered) const override;

 private:
  void buildNest(Resolver& resolver, Lowered& lowered) const override;
  void finishNest(Lowered& lowered) const override;

  GemmProblem problem_;
  Limits limits_;
  // These ignore the list of matrices, which `compileSync` empties, as they decide the packing.
  bool hasF16Matrices_, readsBlocks_;
  bool packsSections_;
  Declaration declaration_;
  std::shared_ptr<const Attributes> epilogue_;
};

}  // namespace wgemm

#include "api/operations.h"

#include "attention/fields.h"
#include "attention/fused_attention.h"
#include "gemm/fields.h"
#include "gemm/gemm.h"

namespace wgemm {

std::optional<Problem> asProduct(const AnyProblem& problem) {
  if (const auto* matmul = std::get_if<Matmul>(&problem)) return *matmul;
  if (const auto* conv = std::get_if<Conv2d>(&problem)) return *conv;
  return std::nullopt;
}

std::shared_ptr<const Operation> operationOf(const AnyProblem& problem) {
  if (std::optional<Problem> product = asProduct(problem))
    return std::make_shared<Gemm>(std::move(*product));
  return std::make_shared<FusedAttention>(std::get<Attention>(problem));
}

Declaration declarationOf(const AnyProblem& problem) {
  return std::visit([](const auto& op) { return declarationOf(op); }, problem);
}

std::vector<UnusedSetting> unusedSettings(const AnyProblem& problem) {
  if (const std::optional<Problem> product = asProduct(problem))
    return unusedSettings(epilogueOf(*product));
  const auto& attention = std::get<Attention>(problem);
  std::vector<UnusedSetting> unused;
  if (!usesPositions(attention) && attention.queryOffset)
    unused.push_back({"queryOffset", "the attention is not causal and has no window"});
  if (attention.causal && attention.window[1] > 0)
    unused.push_back({"window[1]", "the attention is causal"});
  if (attention.precision.f16Sums)
    unused.push_back({"precision.f16Sums", "attention's sums are always f32"});
  return unused;
}

}  // namespace wgemm

#include "api/operations.h"

#include "attention/fields.h"
#include "attention/fused_attention.h"
#include "gemm/fields.h"
#include "gemm/gemm.h"

namespace wgemm {

const Epilogue* epilogueIn(const AnyProblem& problem) {
  return std::visit(
      [](const auto& op) -> const Epilogue* {
        if constexpr (requires { op.epilogue; }) return &op.epilogue;
        return nullptr;
      },
      problem);
}

std::shared_ptr<const Operation> operationOf(const AnyProblem& problem, const DeviceCaps& caps,
                                             const std::vector<Failure>& failures) {
  return std::visit(
      [&](const auto& op) -> std::shared_ptr<const Operation> {
        if constexpr (requires { op.epilogue; }) {
          return std::make_shared<Gemm>(op, caps, failures);
        } else {
          return std::make_shared<FusedAttention>(op);
        }
      },
      problem);
}

Declaration declarationOf(const AnyProblem& problem) {
  return std::visit([](const auto& op) { return declarationOf(op); }, problem);
}

std::vector<UnusedSetting> unusedSettings(const AnyProblem& problem) {
  if (const Epilogue* epilogue = epilogueIn(problem)) return unusedSettings(*epilogue);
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

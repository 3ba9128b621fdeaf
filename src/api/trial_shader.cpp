#include "api/trial_shader.h"

namespace wgemm {

std::optional<Shader> trialShaderFor(const std::string& needs, const DeviceCaps& caps) {
  // Needs are spelt as a value of `Options::kernel` that matches the kernels which have them.
  for (const DType dtype : {DType::f16, DType::i8}) {
    const Tensor square{.dtype = dtype, .shape = {16, 16}};
    const Matmul small{
        .a = square, .b = square, .transB = dtype == DType::i8, .precision = {.f16Sums = true}};
    const Result<Planner> planner = Planner::tryCreate(small, caps, {.kernel = needs + ",split=0"});
    if (!planner) continue;
    const Shader& shader = planner.value().shaders().front();
    const bool isOneKernel = shader.label == needs;
    return isOneKernel ? std::nullopt : std::optional(shader);
  }
  return std::nullopt;
}

}  // namespace wgemm

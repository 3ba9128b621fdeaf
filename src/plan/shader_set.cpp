#include "plan/shader_set.h"

#include <algorithm>

#include "kernels/shader_builder.h"
#include "support/fail.h"

namespace wgemm {

std::size_t ShaderSet::add(const Kernel& kernel, const Product& product, const Target& target,
                           std::string label, std::string needs) {
  Shader shader = ShaderBuilder::build(kernel, product, target);
  const std::int64_t most = target.caps.limits.maxStorageBuffersPerShaderStage;
  if (std::ssize(shader.bindings) - 1 > most) {
    fail(ErrorCode::limitExceeded,
         "the problem binds {} storage buffers; maxStorageBuffersPerShaderStage is {}",
         shader.bindings.size() - 1, most);
  }
  const auto found = std::ranges::find(shaders, shader.source, &Shader::source);
  if (found != shaders.end()) return static_cast<std::size_t>(found - shaders.begin());
  shader.label = std::move(label);
  shader.needs = std::move(needs);
  shaders.push_back(std::move(shader));
  return shaders.size() - 1;
}

std::size_t ShaderSet::addCombine(const Product& product, const Target& target, std::string label) {
  const Kernel& kernel = combineKernel();
  // Nothing can stand in for it.
  if (const Failure* failure = target.failure(kernel.family())) {
    fail(ErrorCode::compileFailed, "the shader to {} did not compile: {}", label, failure->message);
  }
  return add(kernel, product, target, std::move(label), std::string(kernel.family()));
}

}  // namespace wgemm

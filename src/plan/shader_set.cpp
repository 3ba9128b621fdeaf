#include "plan/shader_set.h"

#include "kernels/parameters.h"
#include "kernels/shader_builder.h"
#include "support/fail.h"

namespace wgemm {
namespace {

std::string labelOf(const Pass& pass, const Candidate& owner) {
  if (pass.kernel != owner.kernel.get()) return std::string(pass.label);
  return pass.label.empty() ? owner.baseName : fmt::format("{} {}", owner.baseName, pass.label);
}

}  // namespace

ShaderKey shaderKeyOf(const Pass& pass, const Candidate& owner) {
  ShaderKey key{labelOf(pass, owner), {}};
  for (const Operand operand : pass.nest.operands()) key.first += pass.nest[operand].format->name;
  forEachParameterWord(pass.nest, 0, [&](const Size& size) {
    key.second.push_back(size.fixed() ? size.value : -size.factor);
  });
  return key;
}

std::size_t ShaderSet::add(const Pass& pass, const Candidate& owner, const Target& target) {
  Shader shader = ShaderBuilder::build(*pass.kernel, pass.nest, target);
  shader.label = labelOf(pass, owner);
  shader.needs = pass.kernel == owner.kernel.get() ? owner.needs() : pass.kernel->needs();
  // A candidate that has failed is never chosen, so this is a helper, which has no substitute.
  if (const Failure* failure = target.failure(shader.needs)) {
    fail(ErrorCode::compileFailed, "the shader to {} did not compile: {}", shader.label,
         failure->message);
  }
  const std::int64_t most = target.caps.limits.maxStorageBuffersPerShaderStage;
  if (std::ssize(shader.bindings) - 1 > most) {
    fail(ErrorCode::limitExceeded,
         "the problem binds {} storage buffers; maxStorageBuffersPerShaderStage is {}",
         shader.bindings.size() - 1, most);
  }
  const auto found = std::ranges::find(shaders, shader.source, &Shader::source);
  if (found != shaders.end()) return static_cast<std::size_t>(found - shaders.begin());
  shaders.push_back(std::move(shader));
  return shaders.size() - 1;
}

}  // namespace wgemm

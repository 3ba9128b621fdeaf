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

ShaderSet::Key ShaderSet::keyOf(const Pass& pass, const Candidate& owner) {
  Key key{labelOf(pass, owner), {}};
  if (pass.kernel != owner.kernel.get()) key.first += fmt::format("{}", fmt::ptr(pass.kernel));
  for (const Operand operand : pass.nest.operands()) key.first += pass.nest[operand].format->name;
  forEachParameterWord(pass.nest, 0, [&](const Size& size) {
    key.second.push_back(size.fixed() ? size.value : -size.factor);
  });
  return key;
}

bool ShaderSet::hasRoomFor(const Passes& passes, const Candidate& owner) const {
  const auto isNew = [&](const Pass& pass) { return !keys_.contains(keyOf(pass, owner)); };
  const auto added = static_cast<std::size_t>(std::ranges::count_if(passes, isNew));
  return shaders.size() + added <= Planner::kMaxShaders;
}

std::size_t ShaderSet::add(const Pass& pass, const Candidate& owner, const Target& target) {
  Shader shader = ShaderBuilder::build(*pass.kernel, pass.nest, target);
  shader.label = labelOf(pass, owner);
  shader.needs = pass.kernel->needs();
  if (shader.needs.empty() || !owner.ownNeeds.empty()) shader.needs = owner.needs();
  // A candidate whose needs have failed is never chosen, so this is a helper with no substitute.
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
  keys_.insert(keyOf(pass, owner));
  const auto found = std::ranges::find(shaders, shader.source, &Shader::source);
  if (found != shaders.end()) return static_cast<std::size_t>(found - shaders.begin());
  shaders.push_back(std::move(shader));
  return shaders.size() - 1;
}

}  // namespace wgemm

#include "runtime/probe_bench.h"

#include "support/fail.h"

namespace wgemm::gpu {
namespace {

/// A probe that cannot run costs only its figure. A lost device is no probe's fault, and is thrown.
template <class T>
std::optional<T> ifPossible(Result<T> result) {
  if (result) return std::move(result.value());
  if (result.error().code() == ErrorCode::deviceLost) result.error().raise();
  return std::nullopt;
}

}  // namespace

ProbeBench::ProbeBench(const Compiler& compiler, const std::vector<Shader>& shaders)
    : gpu_(compiler.gpu) {
  Compiler apart(compiler.gpu, compiler.caps);
  for (const Shader& shader : shaders) {
    probes_.push_back({ifPossible(attempt([&] { return apart.pipelineOf(shader); })),
                       shader.bindings.size() > 1});
  }
}

std::optional<Record> ProbeBench::prepare(const ProbeRun& run, bool mayLackMemory) {
  Compiled& probe = probes_[static_cast<std::size_t>(run.shader)];
  if (!probe.pipeline) return std::nullopt;
  Result<Record> record = attempt([&]() -> Record {
    if (probe.bytes != run.bufferBytes) probe.data = gpu_.createBuffer(run.bufferBytes);
    probe.bytes = run.bufferBytes;

    Dispatch dispatch{0, static_cast<std::uint32_t>(run.workgroups), {{Slot::out, 0, probe.bytes}}};
    if (probe.hasRounds) dispatch.bindings.push_back({Slot::parameters, 0, 4});
    Stage stage;
    stage.dispatches = {dispatch};
    stage.parameters = {static_cast<std::uint32_t>(run.rounds)};
    return [bound = bindStage(gpu_, stage, {&*probe.pipeline, 1}, {.out = probe.data}).front(),
            count = run.dispatches](WGPUComputePassEncoder pass) {
      for (int i = 0; i < count; ++i) bound.encode(pass);
    };
  });
  if (!record && !mayLackMemory && record.error().code() == ErrorCode::outOfMemory)
    record.error().raise();
  return ifPossible(std::move(record));
}

}  // namespace wgemm::gpu

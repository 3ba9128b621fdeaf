// `Context::run`: a whole plan on host memory.
#include "api/one_call.h"

#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>

#include "api/operations.h"
#include "json/forms.h"
#include "problem/declaration.h"
#include "runtime/state.h"
#include "support/names.h"

namespace wgemm {
namespace {

/// The planner has bounded the shape by now, so this cannot overflow.
std::int64_t denseBytes(DType dtype, const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), bytesOf(dtype), std::multiplies());
}

void checkData(Slot slot, const HostTensor& tensor) {
  if (slot == Slot::out || slot == Slot::scratch) {
    failInvalid("{} is given; expected inputs only, as the result is returned", nameOf(slot));
  }
  if (!tensor.strides.empty()) {
    failInvalid("{}.strides is {}; expected none, as host data is dense", nameOf(slot),
                tensor.strides);
  }
  const std::int64_t bytes = denseBytes(tensor.dtype, tensor.shape);
  if (std::ssize(tensor.data) != bytes) {
    failInvalid("{}.data has {} bytes; expected {} for {} {}", nameOf(slot), tensor.data.size(),
                bytes, nameOf(tensor.dtype), tensor.shape);
  }
}

/// Returns the stage's output. Each dispatch is a submit, to stay under the GPU's watchdog.
gpu::Buffer submitStage(const gpu::Compiled& compiled, const Stage& stage,
                        const Operands<gpu::Buffer>& inputs,
                        std::span<const gpu::Buffer> parts = {}) {
  gpu::Buffer out = compiled.gpu.createBuffer(stage.outBytes);
  Operands<WGPUBuffer> buffers;
  for (const Slot slot : kHostSlots) buffers[slot] = inputs[slot];
  buffers.out = out;
  for (const auto& dispatch : bindStage(compiled.gpu, stage, compiled.pipelines, buffers, parts)) {
    compiled.gpu.submit([&](WGPUComputePassEncoder pass) { dispatch.encode(pass); });
  }
  return out;
}

}  // namespace

bool Context::State::deservesOwnShaders(const AnyProblem& problem) {
  const std::lock_guard lock(*gpu.mutex);
  const auto count =
      calls.findOrMake(problemToJson(problem).dump(), [] { return std::make_shared<int>(); });
  if (*count == 0 && firstShapes < kFirstShapes) {
    ++firstShapes;
    *count = kCallsToRecur;
  }
  return *count >= kCallsToRecur || ++*count >= kCallsToRecur;
}

Result<HostResult> Context::tryRun(const AnyProblem& settings, const Operands<HostTensor>& operands,
                                   const Options& options) const {
  return attemptAs(options.label, [&] {
    const gpu::Gpu& gpu = stateOf(state_, "Context").gpu;
    if (operands.length.present)
      failInvalid("length is given; expected none, as the operands' shapes give every size");
    AnyProblem problem = withVaryingRows(
        withPartsThatFit(describeOperands(settings, operands), caps().limits.maxBufferSize));
    state_->warnOfUnusedSettings(problem);
    for (const std::string& warning : droppedSettings(settings, operands)) state_->warn(warning);
    Operands<Placement> sizes;
    for (const Slot slot : kHostSlots) sizes[slot].shape = operands[slot].shape;

    // A forced kernel and typical sizes were written for the call's own shape.
    Options how = options;
    std::optional<AnyProblem> shared = withVaryingShape(problem);
    if (shared && how.kernel.empty() && how.typicalSizes.empty() &&
        !state_->deservesOwnShaders(problem)) {
      problem = std::move(*shared);
      if (how.maxShaders == 0) how.maxShaders = kSharedShaders;
    }

    Plan plan;
    const gpu::Wanted wanted = [&](const Planner& planner) {
      plan = planner.plan(sizes);
      for (const Slot slot : kHostSlots) {
        if (operands[slot].present) checkData(slot, operands[slot]);
      }
      return std::span(plan.shaders);  // Only those that these sizes dispatch.
    };
    const gpu::Compiled compiled =
        gpu::Compilation(state_, problem, how, wanted, gpu::Compilation::Mode::blocking).get();

    Operands<gpu::Buffer> inputs;
    std::vector<gpu::Buffer> parts;
    if (!plan.partBytes.empty()) {
      for (const auto& [begin, end] : operationOf(problem)->lower().stored.b.parts())
        parts.push_back(
            gpu.upload({operands.b.data.begin() + begin, operands.b.data.begin() + end}));
    }
    for (const Slot slot : kHostSlots) {
      if (operands[slot].present && (slot != Slot::b || parts.empty()))
        inputs[slot] = gpu.upload(operands[slot].data);
    }
    if (compiled.planner.packing() != 0) inputs.b = submitStage(compiled, plan.pack, inputs);
    const gpu::Buffer out = submitStage(compiled, plan.run, inputs, parts);

    const Stage& run = plan.run;
    return HostResult{
        {run.outDType, run.outShape, gpu.read(out, denseBytes(run.outDType, run.outShape))},
        run.kernel};
  });
}

}  // namespace wgemm

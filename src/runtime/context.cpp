#include "runtime/adapters.h"
#include "runtime/state.h"

namespace wgemm {

using Mode = gpu::Compilation::Mode;

Result<Context> Context::tryCreate(WGPUInstance instance, WGPUDevice device, WGPUAdapter adapter) {
  return attempt([&] {
    if (instance == nullptr) failInvalid("instance is null; expected the device's WGPUInstance");
    if (device == nullptr) failInvalid("device is null; expected a WGPUDevice");
    return Context(
        std::make_shared<State>(gpu::Gpu(instance, device), gpu::capsOf(device, adapter)));
  });
}

Result<Context> Context::tryOpen(const OpenOptions& options) {
  return attempt([&] {
    const auto [instance, adapter, device] = gpu::openDevice(options);
    return Context(instance, device, adapter);
  });
}

PendingOp Context::compileAsync(const Problem& problem, const Options& options) const {
  PendingOp pending;
  if (state_) {
    pending.state_ = std::make_shared<PendingOp::State>(state_, problem, options, &Planner::shaders,
                                                        Mode::background);
  }
  return pending;
}

Result<Op> Context::tryCompile(const Problem& problem, const Options& options) const {
  return attempt([&] {
    stateOf(state_, "Context");
    gpu::Compilation compilation(state_, problem, options, &Planner::shaders, Mode::blocking);
    Op op;
    op.state_ = std::make_shared<Op::State>(Op::State{compilation.get()});
    return op;
  });
}

void Context::addTuning(const TuningTable& table) const {
  stateOf(state_, "Context").addTuning(table);
}

TuningTable Context::tuning() const { return stateOf(state_, "Context").tuning(); }

const DeviceCaps& Context::caps() const { return stateOf(state_, "Context").caps; }

WGPUInstance Context::instance() const { return stateOf(state_, "Context").gpu.instance; }

WGPUDevice Context::device() const { return stateOf(state_, "Context").gpu.device; }

std::size_t Context::pipelineCount() const { return stateOf(state_, "Context").pipelineCount(); }

}  // namespace wgemm

#include "api/operations.h"
#include "runtime/adapters.h"
#include "runtime/state.h"
#include "table/key.h"
#include "table/lookup.h"

namespace wgemm {

void Context::State::warn(const std::string& message) const {
  std::unique_lock lock(*gpu.mutex);
  const auto handler = onWarning;
  lock.unlock();
  if (handler) handler(message);
}

void Context::State::warnOfUnusedSettings(const AnyProblem& problem) const {
  // An activation that is none of the enumerators is refused when the problem is planned.
  const auto unused = attempt([&] { return unusedSettings(problem); });
  if (!unused) return;
  for (const UnusedSetting& setting : unused.value()) {
    if (!setting.isDefault) warn(setting.warning());
  }
}

Result<Context> Context::tryCreate(WGPUInstance instance, WGPUDevice device, WGPUAdapter adapter) {
  return attempt([&] {
    if (instance == nullptr) failInvalid("instance is null; expected the device's WGPUInstance");
    if (device == nullptr) failInvalid("device is null; expected a WGPUDevice");
    const DeviceCaps caps = gpu::capsOf(device, adapter);
    return Context(std::make_shared<State>(gpu::Gpu(instance, device, caps), caps));
  });
}

Result<Context> Context::tryOpen(const OpenOptions& options) {
  return attempt([&] {
    const auto [instance, adapter, device] = gpu::openDevice(options);
    return Context(instance, device, adapter);
  });
}

void Context::addTuning(const TuningTable& table) const {
  stateOf(state_, "Context").addTuning(table);
  for (const std::string& warning : misspeltFeatures(table, "the tuning table"))
    state_->warn(warning);
}

TuningTable Context::tuning() const { return stateOf(state_, "Context").tuning(); }

std::optional<Calibration> Context::calibration() const {
  const TuningTable table = tuning();
  // One that no GPU could have is left for `compile` to report.
  const auto found = attempt([&] { return calibrationFor(table, caps()); });
  if (!found || found.value() == nullptr) return std::nullopt;
  return *found.value();
}

void Context::onWarning(std::function<void(const std::string&)> handler) const {
  State& state = stateOf(state_, "Context");
  const std::lock_guard lock(*state.gpu.mutex);
  state.onWarning = std::move(handler);
}

const DeviceCaps& Context::caps() const { return stateOf(state_, "Context").caps; }

WGPUInstance Context::instance() const { return stateOf(state_, "Context").gpu.instance; }

WGPUDevice Context::device() const { return stateOf(state_, "Context").gpu.device; }

std::size_t Context::pipelineCount() const { return stateOf(state_, "Context").pipelineCount(); }

void Context::destroy() const {
  if (state_) state_->destroy();
}

}  // namespace wgemm

#include "runtime/error_scopes.h"

#include <exception>

#include "runtime/implementation.h"
#include "support/fail.h"

namespace wgemm::gpu {

void ErrorScopes::Scope::pop(const Gpu& gpu) {
  const auto deliver = [](auto, WGPUErrorType type, WGPUStringView message, void* to, void*) {
    Reply<bool>::deliverShared(to, type != WGPUErrorType_NoError, message);
  };
  future = wgpuDevicePopErrorScope(
      gpu.device, callbackInfo<WGPUPopErrorScopeCallbackInfo>(deliver, Reply<bool>::share(failed)));
  implementation::poll(gpu.instance, future);
}

bool ErrorScopes::Scope::hasAnswered(const Gpu& gpu) const {
  if (!failed->arrived) implementation::poll(gpu.instance, future);
  return failed->arrived;
}

ErrorScopes::ErrorScopes(const Gpu& gpu, const std::function<void()>& calls) {
  const std::lock_guard lock(*gpu.mutex);
  wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
  wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_OutOfMemory);
  std::exception_ptr thrown;
  try {
    calls();
  } catch (...) {
    thrown = std::current_exception();
  }
  memory_.pop(gpu);
  validation_.pop(gpu);
  if (thrown) std::rethrow_exception(thrown);
}

bool ErrorScopes::passed(const Gpu& gpu, std::string_view what, ErrorCode refusal) const {
  if (!memory_.hasAnswered(gpu) || !validation_.hasAnswered(gpu)) return false;
  const bool refused = validation_.failed->value;
  std::string message = refused ? validation_.failed->message : "";
  message.erase(message.find_last_not_of(" \n") + 1);
  if (memory_.failed->value || implementation::isOutOfMemory(message)) {
    fail(ErrorCode::outOfMemory, "cannot {}: the device is out of memory", what);
  }
  gpu.failIfLost(what, message);
  if (refused) fail(refusal, "cannot {}: {}", what, message);
  return true;
}

}  // namespace wgemm::gpu

// Catches the errors of some WebGPU calls, apart from waiting to hear of them.
#pragma once

#include "runtime/callback.h"
#include "runtime/gpu.h"

namespace wgemm::gpu {

class ErrorScopes {
 public:
  /// Makes the calls with the device's mutex held. The scopes are closed before it returns, so they
  /// catch nothing that a page does while wgemm waits.
  ErrorScopes(const Gpu& gpu, const std::function<void()>& calls);

  /// Never waits: false until the answers are there, which outside a browser is at once. It throws
  /// as `Gpu::checked` does.
  [[nodiscard]] bool passed(const Gpu& gpu, std::string_view what, ErrorCode refusal) const;

 private:
  struct Scope {
    void pop(const Gpu& gpu);
    [[nodiscard]] bool hasAnswered(const Gpu& gpu) const;

    std::shared_ptr<Reply<bool>> failed = std::make_shared<Reply<bool>>();
    WGPUFuture future{};
  };

  Scope memory_, validation_;
};

}  // namespace wgemm::gpu

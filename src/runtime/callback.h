// Glue for webgpu.h's strings and callbacks.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/handle.h"

namespace wgemm::gpu {

// The part of runtime/implementation.h that this file needs.
namespace implementation {

/// Such that wgemm's own polling completes a callback, or the caller's if that comes first.
WGPUCallbackMode callbackMode();
/// Lets time pass between two polls. Throws in a page that cannot wait.
void pause(std::chrono::steady_clock::duration waited);
/// May end a pause early, as a reply has come.
void wake();

}  // namespace implementation

inline WGPUStringView viewOf(std::string_view text) { return {text.data(), text.size()}; }

inline std::string stringOf(WGPUStringView view) {
  if (view.data == nullptr) return {};
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

/// What a callback was told. It may be told on any thread.
template <class T>
struct Reply {
  static void deliver(void* userdata, T value, WGPUStringView message) {
    auto& reply = *static_cast<Reply*>(userdata);
    reply.value = std::move(value);
    reply.message = stringOf(message);
    reply.arrived = true;
    implementation::wake();
  }

  /// Userdata for a callback that may outlive all who wait for it. `deliverShared` frees it.
  static void* share(const std::shared_ptr<Reply>& reply) { return new std::shared_ptr(reply); }
  static void deliverShared(void* userdata, T value, WGPUStringView message) {
    using Shared = std::shared_ptr<Reply>;
    const std::unique_ptr<Shared> reply(static_cast<Shared*>(userdata));
    deliver(reply->get(), std::move(value), message);
  }

  T value{};
  std::string message;
  std::atomic<bool> arrived = false;
};

template <class Info>
Info callbackInfo(decltype(Info::callback) callback, void* userdata) {
  Info info{};
  info.mode = implementation::callbackMode();
  info.callback = callback;
  info.userdata1 = userdata;
  return info;
}

/// Polls, as a borrowed instance may have no blocking wait.
template <class Done>
void waitUntil(const Done& done) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  while (!done()) implementation::pause(Clock::now() - start);
}

}  // namespace wgemm::gpu

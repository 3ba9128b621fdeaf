// Glue for webgpu.h's strings and callbacks.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <string>
#include <string_view>
#include <thread>

#include "runtime/handle.h"

namespace wgemm::gpu {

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
  }

  T value{};
  std::string message;
  std::atomic<bool> arrived = false;
};

/// A callback that wgemm's own polling completes, or the caller's if that comes first.
template <class Info>
Info callbackInfo(decltype(Info::callback) callback, void* userdata) {
  Info info{};
  info.mode = WGPUCallbackMode_AllowProcessEvents;
  info.callback = callback;
  info.userdata1 = userdata;
  return info;
}

/// Polls, as a borrowed instance may have no blocking wait. Each sleep is a small share of the time
/// waited so far, which keeps short waits short and long ones off the CPU.
template <class Done>
void waitUntil(const Done& done) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  while (!done()) {
    const auto waited = Clock::now() - start;
    if (waited < 500us) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 64, 2ms));
    }
  }
}

}  // namespace wgemm::gpu

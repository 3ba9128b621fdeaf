// Ctrl-C as a request to end early.
#pragma once

#include <atomic>
#include <csignal>

namespace wgemm::cli {

/// From now on the first Ctrl-C sets the flag, and a second one ends the process.
inline const std::atomic<bool>* catchInterrupt() {
  static std::atomic<bool> interrupted = false;
  std::signal(SIGINT, [](int) {
    interrupted = true;
    std::signal(SIGINT, SIG_DFL);
  });
  return &interrupted;
}

}  // namespace wgemm::cli

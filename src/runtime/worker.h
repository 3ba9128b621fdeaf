// One background thread that runs tasks in order.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace wgemm::gpu {

/// The thread lives only while there are tasks. Destruction drops those that have not begun.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    {
      const std::lock_guard lock(mutex_);
      tasks_.clear();
    }
    if (thread_.joinable()) thread_.join();
  }

  void post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    if (running_) return;
    if (thread_.joinable()) thread_.join();
    thread_ = std::thread([this] {
      while (const auto next = take()) next();
    });
    running_ = true;
  }

 private:
  std::function<void()> take() {
    const std::lock_guard lock(mutex_);
    running_ = !tasks_.empty();
    if (!running_) return nullptr;
    auto task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  std::mutex mutex_;
  std::deque<std::function<void()>> tasks_;
  bool running_ = false;
  std::thread thread_;
};

}  // namespace wgemm::gpu

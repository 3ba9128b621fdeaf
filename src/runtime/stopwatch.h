// Times one pass by the wall clock, and by timestamp queries if the device has them.
#pragma once

#include "runtime/gpu.h"
#include "tune/calibrate.h"

namespace wgemm::gpu {

class Stopwatch {
 public:
  explicit Stopwatch(const Gpu& gpu);

  [[nodiscard]] bool hasTimestamps() const { return queries_ != nullptr; }
  /// Submits and waits.
  [[nodiscard]] PassTime time(const Record& record) const;

 private:
  Gpu gpu_;
  QuerySet queries_;
  Buffer resolved_;
};

}  // namespace wgemm::gpu

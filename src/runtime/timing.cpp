#include "runtime/timing.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "runtime/stopwatch.h"

namespace wgemm::gpu {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Times runs: with timestamp queries, until they prove useless, and else by the wall clock.
class RunTimer {
 public:
  struct Sample {
    double secondsPerRun;
    int runsWanted;  ///< For the next sample.
  };

  explicit RunTimer(const Gpu& gpu) : stopwatch_(gpu), timestamps_(stopwatch_.hasTimestamps()) {}

  [[nodiscard]] bool usesTimestamps() const { return timestamps_; }

  Sample sample(const Record& record, int runs) {
    const PassTime time = stopwatch_.time([&](WGPUComputePassEncoder pass) {
      for (int run = 0; run < runs; ++run) record(pass);
    });
    timestamps_ = timestamps_ && time.gpuSeconds > 0;
    if (timestamps_) return {time.gpuSeconds / runs, runsToFill(2e-3, time.gpuSeconds / runs, 512)};
    const double fixed = overhead();
    return {std::max(time.wallSeconds - fixed, time.wallSeconds / 10) / runs,
            runsToFill(std::clamp(20 * fixed, 20e-3, 0.4), time.wallSeconds / runs, 16384)};
  }

 private:
  /// What the wall clock shows for an empty pass.
  double overhead() {
    if (!overhead_) {
      std::array<double, 3> empty{};
      for (double& seconds : empty) seconds = stopwatch_.time([](auto) {}).wallSeconds;
      overhead_ = std::ranges::min(empty);
    }
    return *overhead_;
  }

  Stopwatch stopwatch_;
  bool timestamps_;
  std::optional<double> overhead_;
};

}  // namespace

int runsToFill(double seconds, double secondsPerRun, int most) {
  return static_cast<int>(std::clamp(std::ceil(seconds / secondsPerRun), 1.0, 1.0 * most));
}

Timing time(const Gpu& gpu, const Record& record, double seconds) {
  RunTimer timer(gpu);
  // The first run pays for uploads, and with some drivers for compiling, so it says nothing.
  timer.sample(record, 1);

  int runs = 1;
  bool settled = false;
  const auto warmUpStart = Clock::now();
  while (!settled || secondsSince(warmUpStart) < seconds / 2) {
    const int wanted = timer.sample(record, runs).runsWanted;
    settled = settled || wanted <= 2 * runs;
    runs = wanted;
  }

  std::vector<double> samples;
  const auto start = Clock::now();
  while (samples.size() < 3 || secondsSince(start) < seconds) {
    samples.push_back(timer.sample(record, runs).secondsPerRun);
  }
  std::ranges::sort(samples);
  return {samples[samples.size() / 2], timer.usesTimestamps()};
}

}  // namespace wgemm::gpu

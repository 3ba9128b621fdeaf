#include "runtime/timing.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "runtime/implementation.h"

namespace wgemm::gpu {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Times passes: with timestamp queries, until they prove useless, and else by the wall clock.
class Stopwatch {
 public:
  explicit Stopwatch(const Gpu& gpu) : gpu_(gpu) {
    if (!wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_TimestampQuery)) return;
    WGPUQuerySetDescriptor descriptor{};
    descriptor.type = WGPUQueryType_Timestamp;
    descriptor.count = 2;
    gpu.checked("create timestamp queries",
                [&] { queries_ = QuerySet(wgpuDeviceCreateQuerySet(gpu.device, &descriptor)); });
    resolved_ =
        gpu.createBuffer(sizeof(Ticks), WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  }

  [[nodiscard]] bool usesTimestamps() const { return queries_ != nullptr; }

  double secondsPerRun(const Record& record, int runs) {
    const Record repeat = [&](WGPUComputePassEncoder pass) {
      for (int run = 0; run < runs; ++run) record(pass);
    };
    return (usesTimestamps() ? byTimestamps(repeat) : byWallClock(repeat)) / runs;
  }

 private:
  using Ticks = std::array<std::uint64_t, 2>;

  [[nodiscard]] double byWallClock(const Record& record) const {
    const auto start = Clock::now();
    gpu_.submit(record);
    gpu_.wait();
    return secondsSince(start);
  }

  double byTimestamps(const Record& record) {
    gpu_.submitCommands([&](WGPUCommandEncoder encoder) {
      WGPUComputePassDescriptor descriptor{};
      // The two implementations name this type differently.
      std::remove_cvref_t<decltype(*descriptor.timestampWrites)> writes{};
      writes.querySet = queries_;
      writes.endOfPassWriteIndex = 1;
      descriptor.timestampWrites = &writes;
      const ComputePassEncoder pass(wgpuCommandEncoderBeginComputePass(encoder, &descriptor));
      record(pass);
      wgpuComputePassEncoderEnd(pass);
      wgpuCommandEncoderResolveQuerySet(encoder, queries_, 0, 2, resolved_, 0);
    });
    Ticks ticks{};
    std::memcpy(ticks.data(), gpu_.read(resolved_, sizeof(Ticks)).data(), sizeof(Ticks));
    if (ticks[1] <= ticks[0]) {
      queries_ = {};
      return byWallClock(record);
    }
    return static_cast<double>(ticks[1] - ticks[0]) * 1e-9 *
           implementation::nanosecondsPerTick(gpu_.queue);
  }

  Gpu gpu_;
  QuerySet queries_;
  Buffer resolved_;
};

}  // namespace

int runsPerSample(double secondsPerRun, bool timestamps) {
  constexpr double kMaxRuns = 512;
  const double sampleSeconds = timestamps ? 2e-3 : 20e-3;
  return static_cast<int>(std::clamp(std::ceil(sampleSeconds / secondsPerRun), 1.0, kMaxRuns));
}

Timing time(const Gpu& gpu, const Record& record, double seconds) {
  Stopwatch stopwatch(gpu);
  // The first run pays for uploads, and with some drivers for compiling, so it says nothing.
  stopwatch.secondsPerRun(record, 1);

  int runs = 1;
  const auto warmUpStart = Clock::now();
  do {
    runs = runsPerSample(stopwatch.secondsPerRun(record, runs), stopwatch.usesTimestamps());
  } while (secondsSince(warmUpStart) < seconds / 2);

  std::vector<double> samples;
  const auto start = Clock::now();
  while (samples.size() < 3 || secondsSince(start) < seconds) {
    samples.push_back(stopwatch.secondsPerRun(record, runs));
  }
  std::ranges::sort(samples);
  return {samples[samples.size() / 2], stopwatch.usesTimestamps()};
}

}  // namespace wgemm::gpu

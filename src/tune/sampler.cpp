#include "tune/sampler.h"

#include <algorithm>
#include <cmath>

namespace wgemm {
namespace {

constexpr double kShortestSample = 4e-3;
constexpr double kSampleAgainstNoise = 16e-3;
/// A whole submit counts against a watchdog, and those allow two seconds or more.
constexpr double kLongestSample = 0.4;
/// Not every GPU can interrupt a dispatch to draw a frame.
constexpr double kLongestDispatch = 12e-3;
/// The time allowed is so many of the shortest wait, within these bounds. A busy GPU thus costs a
/// few seconds, and only a slow timer, which every wait meets, costs more.
constexpr double kWaitsAllowed = 300, kLeastAllowed = 5, kMostAllowed = 30;
/// lavapipe ends any loop after this many rounds.
constexpr int kMostRounds = 65535;
constexpr int kMostDispatches = 8192;
constexpr double kWidestSpread = 1.3;

double roundsIn(const ProbeRun& run) { return 1.0 * run.workgroups * run.rounds * run.dispatches; }

/// By insertion, as `std::sort` would add kilobytes to the WebAssembly for these few.
std::vector<double> descending(const std::vector<double>& values) {
  std::vector<double> sorted;
  for (const double value : values) {
    sorted.insert(std::ranges::upper_bound(sorted, value, std::greater()), value);
  }
  return sorted;
}

}  // namespace

Reading Reading::of(const std::vector<double>& rates) {
  if (rates.size() < 3) return {};
  const std::vector<double> sorted = descending(rates);
  const double middle = sorted[sorted.size() / 2];
  if (middle <= 0 || sorted[0] > kWidestSpread * middle) return {};
  return {sorted[1], sorted[0] / middle};
}

Sampler::Sampler(const ProbeTimer& timer, int maxWorkgroups, Load& reference)
    : timer_(timer), maxWorkgroups_(maxWorkgroups), allowed_(kMostAllowed) {
  std::vector<double> empty(7);
  for (double& seconds : empty) seconds = time(reference.run).wallSeconds;
  empty = descending(empty);
  overhead_ = empty[empty.size() / 2];
  // The very shortest may have begun just before a tick.
  allowed_ = std::clamp(kWaitsAllowed * empty[empty.size() - 2], kLeastAllowed, kMostAllowed);
  // A clock that shows 0 is coarser than the wait is long. Firefox and Safari round to 1 ms.
  uncertainty_ = empty.back() > 0 ? overhead_ : std::max(empty[1], 1e-3);

  // Timestamps may be missing, stuck at 0, or in the wrong unit. The wall clock tells.
  timestamps_ = true;
  length_ = kShortestSample;
  const Load smallest = reference;
  int agreed = 0;
  if (rate(reference) > 0) {
    for (int i = 0; i < 3; ++i) {
      const auto [wall, gpu, failed] = time(reference.run);
      if (gpu > (wall - 2 * uncertainty_) / 2 && gpu > 0 && gpu < 2 * wall) ++agreed;
    }
  }
  if (agreed > 0) return;
  reference = smallest;
  timestamps_ = false;
  length_ = std::clamp(10 * uncertainty_, kShortestSample, kLongestSample);
}

PassTime Sampler::time(const ProbeRun& run) {
  if (elapsed_ > allowed_) return {.failed = true};
  const PassTime time = timer_(run);
  // A clock that stands still must not keep calibration from ending.
  elapsed_ += std::max(time.wallSeconds, 1e-4);
  return time;
}

double Sampler::secondsOf(const PassTime& time) const {
  if (timestamps_ && time.gpuSeconds > 0) return time.gpuSeconds;
  return time.wallSeconds - overhead_;
}

bool Sampler::grow(Load& load, double factor) const {
  ProbeRun& run = load.run;
  const double before = roundsIn(run);
  const double wanted = before * factor;
  const auto raise = [&](int& value, int most) {
    value =
        static_cast<int>(std::clamp(std::round(value * wanted / roundsIn(run)), 1.0, 1.0 * most));
  };
  run.dispatches =
      std::max(run.dispatches, static_cast<int>(std::ceil(length_ / kLongestDispatch)));
  if (load.knob == &ProbeRun::rounds) raise(run.rounds, kMostRounds);
  if (load.knob == &ProbeRun::workgroups) raise(run.workgroups, maxWorkgroups_);
  if (roundsIn(run) < wanted * 0.75) raise(run.dispatches, kMostDispatches);
  return roundsIn(run) > before;
}

double Sampler::rate(Load& load) {
  for (;;) {
    const PassTime measured = time(load.run);
    if (measured.failed) return 0;
    const double seconds = secondsOf(measured);
    if (seconds >= 0.75 * length_) return roundsIn(load.run) / seconds;
    // The longest that the pass can have taken keeps it from growing too far.
    const double atMost = timestamps_ && measured.gpuSeconds > 0 ? seconds : measured.wallSeconds;
    if (!grow(load, std::clamp(length_ / std::max(atMost, 1e-9), 1.5, 8.0))) return 0;
  }
}

double Sampler::rate(const ProbeRun& run) {
  const PassTime measured = time(run);
  const double seconds = secondsOf(measured);
  return !measured.failed && seconds > 0 ? roundsIn(run) / seconds : 0;
}

Reading Sampler::ratio(Load& load, Load& reference, int samples) {
  // The first sample may have paid for a driver's late compiling.
  if (rate(load) == 0) return {};
  std::vector<double> ofLoad;
  std::vector<double> ofReference;
  for (int i = 0; i < samples; ++i) {
    ofReference.push_back(rate(reference));
    ofLoad.push_back(rate(load));
  }
  const Reading above = Reading::of(ofLoad);
  const Reading below = Reading::of(ofReference);
  if (above.value == 0 || below.value == 0) return {};
  return {above.value / below.value, std::max(above.spread, below.spread)};
}

void Sampler::warmUp(Load& load, double untilSeconds) {
  while (elapsed_ < untilSeconds && rate(load) > 0) {
  }
}

bool Sampler::lengthen() {
  if (length_ >= kSampleAgainstNoise) return false;
  length_ = kSampleAgainstNoise;
  return true;
}

bool Sampler::hasTimeToSpare() const { return elapsed_ < allowed_ / 2; }

double Sampler::coarseness() const {
  return timestamps_ || 10 * uncertainty_ <= length_ ? 1 : 1 + uncertainty_ / length_;
}

}  // namespace wgemm

// A model of a GPU and of its clocks, which answers calibration's probes.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "devices.h"
#include "tune/calibrate.h"

namespace wgemm::test {

struct SimulatedGpu {
  /// Runs calibration. `seed` decides the noise.
  Calibration calibrate(unsigned seed) {
    random.seed(seed);
    now = longestDispatch = longestPass = 0;
    probes = calibrationProbes(caps);
    return wgemm::calibrate(caps, probes, [this](const ProbeRun& run) { return time(run); });
  }

  [[nodiscard]] double flopsPerSecond() const { return 2 * 128 * cyclesPerSecond * units; }

  DeviceCaps caps = hopper();
  int units = 132;
  double cyclesPerSecond = 1.9e9;
  double bytesPerSecond = 3e12;
  double launchSeconds = 2.3e-6;
  int workgroupBytes = 48 << 10;
  int registers = 255;
  double shareOfOne = 0.9;  ///< Of its unit, that one workgroup keeps busy.
  int brokenShader = -1;

  double rampSeconds = 0;  ///< The clock rises from a sixth of its speed in this time.
  double jitter = 0.02;    ///< The share by which any pass may be slower.
  double outliers = 0;     ///< The share of passes that something else holds up, by up to 20 ms.
  double waitSeconds = 2e-4;
  double tickSeconds = 0;     ///< If not 0, a wait ends only on a multiple of this.
  double clockStep = 1e-9;    ///< The wall clock is rounded down to a multiple of this.
  double timestampScale = 1;  ///< 0 for no timestamps.

  double now = 0, longestDispatch = 0, longestPass = 0;

  std::mt19937 random{};
  std::vector<ProbeShader> probes{};

 private:
  double uniform() { return static_cast<double>(random()) / 0x1p32; }

  /// At full speed.
  [[nodiscard]] double secondsOfDispatch(const ProbeRun& run) const {
    const auto& [shader, work] = probes.at(static_cast<std::size_t>(run.shader));
    const double perUnit = std::ceil(1.0 * run.workgroups / units);
    if (shader.label == "probe/read") return run.workgroups * work / bytesPerSecond;
    if (shader.label == "probe/residency") {
      const int resident = workgroupBytes / (16 << 10);
      return std::ceil(perUnit / resident) * run.rounds * 16 * 30 / cyclesPerSecond;
    }
    const double alone = work * run.rounds * units / flopsPerSecond();
    if (shader.label == "probe/matrix") return perUnit * alone / 10;
    const int sums = 4 * std::stoi(shader.source.substr(shader.source.find("VECTORS = ") + 10));
    return std::max(perUnit, 1 / shareOfOne) * alone * (sums + 12 > registers ? 3 : 1);
  }

  PassTime time(const ProbeRun& run) {
    if (run.shader == brokenShader) return {.failed = true};
    const double speed = now < rampSeconds ? (1 + 5 * now / rampSeconds) / 6 : 1;
    const double dispatch = (launchSeconds + secondsOfDispatch(run)) / speed;
    longestDispatch = std::max(longestDispatch, dispatch);
    longestPass = std::max(longestPass, dispatch * run.dispatches);
    double busy = dispatch * run.dispatches * (1 + jitter * uniform());
    if (uniform() < outliers) busy += 20e-3 * uniform();

    const double start = now;
    now += busy + waitSeconds * (0.5 + uniform());
    if (tickSeconds > 0) now = std::ceil(now / tickSeconds) * tickSeconds;
    // Chromium rounds its timestamps.
    return {(std::floor(now / clockStep) - std::floor(start / clockStep)) * clockStep,
            timestampScale * std::floor(busy / 65e-6 + uniform()) * 65e-6};
  }
};

}  // namespace wgemm::test

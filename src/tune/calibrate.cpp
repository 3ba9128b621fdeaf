#include "tune/calibrate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "table/key.h"
#include "tune/sampler.h"

namespace wgemm {
namespace {

/// Accumulators that a thread is given, and the registers that it has if they do not spill.
struct RegisterStep {
  int sums, registers;
};
constexpr std::array<RegisterStep, 5> kRegisterSteps{
    {{48, 64}, {80, 96}, {112, 128}, {160, 176}, {224, 255}}};

/// Of the peak. A short loop loses a little to its counter, and a loop that spills loses most.
constexpr double kShareWithoutSpills = 0.55;

/// The order of the shaders. The last is missing on a device without subgroup matrices.
constexpr int kMultiplyShader = 0, kResidencyShader = 1, kReadShader = 2, kFirstRegisterShader = 3,
              kMatrixShader = kFirstRegisterShader + kRegisterSteps.size();

/// The default limit, and so the step in which a unit's workgroup memory is measured.
constexpr int kWorkgroupBytesStep = 16 << 10;

class Calibrator {
 public:
  Calibrator(const DeviceCaps& caps, std::span<const ProbeShader> probes, const ProbeTimer& timer)
      : limits_(caps.limits),
        probes_(probes),
        maxWorkgroups_(static_cast<int>(
            std::min<std::int64_t>(limits_.maxComputeWorkgroupsPerDimension, 65535))),
        sampler_(timer, maxWorkgroups_, one_),
        result_(calibrationKeyOf(caps)) {}

  /// An idle GPU's clocks take most of a second to rise. So the figures that are ratios come
  /// first, and the rates last.
  Calibration run() {
    sampler_.warmUp(one_, 0.2);
    const Reading width = measureWidth();
    if (width.value < 0.7) return result_;
    // Under a slow timer each sample takes half a second, so only the main figures are measured.
    const auto isThorough = [&] { return sampler_.coarseness() == 1 && sampler_.hasTimeToSpare(); };
    if (isThorough()) result_.computeUnits = findWaveStep(width.value);
    if (result_.computeUnits == 0) {
      result_.computeUnits = static_cast<int>(std::clamp(std::round(width.value), 1.0, 4096.0));
      // One workgroup may leave a part of its unit idle, which counts too many units.
      widen(width.spread * 1.15);
    }
    if (isThorough()) result_.workgroupBytesPerUnit = measureWorkgroupBytes();
    if (isThorough()) result_.registersPerThread = measureRegisters();
    sampler_.warmUp(many_, 0.85);
    measureRates(sampler_.coarseness() == 1 ? 7 : 3);
    widen(sampler_.coarseness());
    // The peak is the steadiest figure. Noise that spoils it has spoilt the count of units too.
    const bool isSound = result_.flopsPerSecond > 0 && flawOf(result_).empty();
    return isSound ? result_ : Calibration{result_.adapter, result_.implementation};
  }

 private:
  void widen(double spread) { result_.spread = std::max(result_.spread, spread); }

  [[nodiscard]] double workOf(int shader) const {
    return probes_[static_cast<std::size_t>(shader)].work;
  }

  [[nodiscard]] int workgroupsFor(int perUnit) const {
    return std::min(result_.computeUnits * perUnit, maxWorkgroups_);
  }

  /// How many times as fast as one workgroup the whole GPU multiplies: roughly its units.
  Reading measureWidth() {
    for (;;) {
      sampler_.rate(one_);
      // Some 32 waves, so that a last one that is nearly empty costs little.
      many_.run = {kMultiplyShader, 1, std::max(one_.run.rounds / 32, 1), one_.run.dispatches};
      const Reading width = sampler_.ratio(many_, one_, 7);
      const bool isSteady = width.value > 0 && width.spread < 1.15;
      if (isSteady || !sampler_.lengthen()) return width;
    }
  }

  /// Whether `more` workgroups take clearly longer than `fewer`, each at its fastest. Noise can
  /// make them seem so, and therefore a yes takes all the trials and a no may take two.
  bool takesLonger(int more, int fewer, int trials) {
    const auto wavesPerSecond = [&](int workgroups) {
      ProbeRun run = one_.run;
      run.workgroups = workgroups;
      return (workgroups == 1 ? sampler_.rate(one_) : sampler_.rate(run)) / workgroups;
    };
    double ofFewer = 0;
    double ofMore = 0;
    for (int trial = 1; trial <= trials; ++trial) {
      ofFewer = std::max(ofFewer, wavesPerSecond(fewer));
      ofMore = std::max(ofMore, wavesPerSecond(more));
      if (trial >= 2 && ofFewer <= 1.4 * ofMore) return false;
    }
    return ofMore > 0;
  }

  /// As many workgroups as there are units take as long as one does, and one more takes twice as
  /// long. That step gives the exact count even from noisy times. 0 if there is none near `width`.
  int findWaveStep(double width) {
    const int lowest = std::max(static_cast<int>(0.6 * width), 1);
    int fits = lowest;
    int overflows = std::min(static_cast<int>(1.3 * width) + 2, 4096);
    while (overflows - fits > 1) {
      const int middle = (fits + overflows) / 2;
      (takesLonger(middle, 1, 3) ? overflows : fits) = middle;
    }
    return fits < 4096 && takesLonger(fits + 1, fits, 6) ? fits : 0;
  }

  /// Workgroups that only wait run side by side for free, as far as their memory lets them.
  int measureWorkgroupBytes() {
    Load alone{{kResidencyShader}, &ProbeRun::rounds};
    // Most counts of resident workgroups divide 48, which leaves no wave partly empty.
    Load crowd{{kResidencyShader, workgroupsFor(48)}, &ProbeRun::rounds};
    const double resident = sampler_.ratio(crowd, alone, 7).value / result_.computeUnits;
    const int bytes = static_cast<int>(std::min(std::round(resident), 16.0)) * kWorkgroupBytesStep;
    // If not even the largest workgroup would fit, something else has limited these.
    return bytes >= limits_.maxComputeWorkgroupStorageSize ? bytes : 0;
  }

  /// Accumulators that spill cost a load and a store for each multiply-add.
  int measureRegisters() {
    int registers = 0;
    int shader = kFirstRegisterShader;
    for (const RegisterStep& step : kRegisterSteps) {
      Load load{{shader, workgroupsFor(16)}, &ProbeRun::rounds};
      const auto shareOfPeak = [&](int samples) {
        return sampler_.ratio(load, many_, samples).value * workOf(shader) /
               workOf(kMultiplyShader);
      };
      // Noise looks like spilling, so a slow probe gets a longer second look.
      double share = shareOfPeak(3);
      if (share < kShareWithoutSpills) share = shareOfPeak(7);
      if (share == 0) return 0;
      if (share < kShareWithoutSpills) break;
      registers = step.registers;
      ++shader;
    }
    return registers;
  }

  void measureRates(int samples) {
    struct Figure {
      Load load;
      double work;
      double* rate;
      std::vector<double> samples{};
    };
    // Several times the cache of a GPU that is this fast.
    const bool isLarge = sampler_.rate(many_) * workOf(kMultiplyShader) > 4e12;
    const ProbeRun read{.shader = kReadShader,
                        .bufferBytes = readableBytes(isLarge ? 512 << 20 : 64 << 20, limits_)};
    double launchesPerSecond = 0;
    std::vector<Figure> figures{
        {many_, workOf(kMultiplyShader), &result_.flopsPerSecond},
        {{read, &ProbeRun::workgroups}, workOf(kReadShader), &result_.bytesPerSecond},
        {{{kFirstRegisterShader}, &ProbeRun::dispatches}, 1, &launchesPerSecond}};
    if (std::ssize(probes_) > kMatrixShader) {
      figures.push_back({{{kMatrixShader}, &ProbeRun::workgroups},
                         workOf(kMatrixShader),
                         &result_.matrixFlopsPerSecond});
    }
    for (Figure& figure : figures) {
      for (int i = 0; i < 2 && figure.work > 0; ++i) {
        if (sampler_.rate(figure.load) == 0) figure.work = 0;
      }
    }
    for (int i = 0; i < samples; ++i) {
      for (Figure& figure : figures) {
        if (figure.work > 0) figure.samples.push_back(figure.work * sampler_.rate(figure.load));
      }
    }
    for (const Figure& figure : figures) {
      const Reading reading = Reading::of(figure.samples);
      *figure.rate = reading.value;
      widen(reading.spread);
    }
    if (launchesPerSecond > 0) result_.launchSeconds = 1 / launchesPerSecond;
  }

  Limits limits_;
  std::span<const ProbeShader> probes_;
  int maxWorkgroups_;
  Load one_{{kMultiplyShader}, &ProbeRun::rounds};
  Load many_{{kMultiplyShader}, &ProbeRun::workgroups};
  Sampler sampler_;
  Calibration result_;
};

}  // namespace

std::vector<ProbeShader> calibrationProbes(const DeviceCaps& caps) {
  // So many threads and independent sums that one workgroup keeps a whole unit busy.
  const auto threads = static_cast<int>(std::min<std::int64_t>(
      {256, caps.limits.maxComputeInvocationsPerWorkgroup, caps.limits.maxComputeWorkgroupSizeX}));
  // NVIDIA's driver adds 1 KiB of its own to each workgroup's memory.
  std::vector probes{multiplyProbe(threads, 16, 16), residencyProbe(kWorkgroupBytesStep - 1024),
                     readProbe()};
  for (const RegisterStep& step : kRegisterSteps)
    probes.push_back(multiplyProbe(128, step.sums, 1));
  if (std::optional<ProbeShader> probe = matrixProbe(caps)) probes.push_back(std::move(*probe));
  return probes;
}

Calibration calibrate(const DeviceCaps& caps, std::span<const ProbeShader> probes,
                      const ProbeTimer& timer) {
  return Calibrator(caps, probes, timer).run();
}

}  // namespace wgemm

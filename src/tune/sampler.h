// Turns noisy timings of probes into rates, whatever the GPU's speed and the clock's resolution.
#pragma once

#include "tune/calibrate.h"

namespace wgemm {

/// What some samples agree on. It is 0 if they disagreed too much.
struct Reading {
  /// Other work only ever slows a sample down, so just the faster half of the rates counts.
  static Reading of(const std::vector<double>& rates);

  double value = 0;
  double spread = 1;  ///< The ratio of the fastest that counted to the slowest.
};

/// A run that is lengthened, by raising `knob`, until its time stands clear of the clock's noise.
/// It begins as small as can be, so that it is safe on the slowest GPU.
struct Load {
  ProbeRun run;
  int ProbeRun::* knob;
};

class Sampler {
 public:
  /// Finds out what an empty pass costs, and which of the two clocks to believe.
  Sampler(const ProbeTimer& timer, int maxWorkgroups, Load& reference);

  /// Rounds of one workgroup in a second. 0 if the probe fails or the time allowed is spent.
  double rate(Load& load);
  /// The same for a run that is known to be long enough.
  double rate(const ProbeRun& run);
  /// The rate of `load` over that of `reference`. They take turns, so that both meet the same
  /// clock frequency.
  Reading ratio(Load& load, Load& reference, int samples);
  /// Keeps the GPU busy until this many seconds have passed since the start.
  void warmUp(Load& load, double untilSeconds);
  /// Makes later samples longer, against noise. False if they are that long already.
  bool lengthen();

  /// Whether the figures that matter less can still be afforded.
  [[nodiscard]] bool hasTimeToSpare() const;
  /// The ratio by which the clock's resolution alone may put a sample off.
  [[nodiscard]] double coarseness() const;

 private:
  PassTime time(const ProbeRun& run);
  [[nodiscard]] double secondsOf(const PassTime& time) const;
  bool grow(Load& load, double factor) const;

  const ProbeTimer& timer_;
  int maxWorkgroups_;
  double allowed_;  ///< Seconds, after which every run fails.
  double elapsed_ = 0;
  double overhead_ = 0;     ///< What the wall clock shows for an empty pass.
  double uncertainty_ = 0;  ///< How far the wall clock may be off.
  double length_ = 0;       ///< What a sample should take.
  bool timestamps_ = false;
};

}  // namespace wgemm

// What goes into `Context::measure`, `tune` and `sweep`, and what comes out. All three run on
// random data of their own, submit and wait, and time a kernel only once its result is verified.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "wgemm/host.h"
#include "wgemm/plan.h"

namespace wgemm {

struct MeasureOptions {
  Options options{};
  /// Shapes and strides, where they vary. What is not given is as large as can be bound.
  Operands<Placement> sizes{};
  double seconds = 0.5;         ///< Of timing, after half as long a warm-up.
  std::int64_t samples = 1024;  ///< Outputs to check, or 0 for all.
  /// Copies of b, or of k and v, which take turns so that they do not sit in the GPU's cache. With
  /// 0, constant and quantized weights get as many as that needs, and all else gets one.
  std::int64_t copies = 0;
};

struct Measurement {
  std::string kernel;
  Verification verification{};
  double seconds = 0;       ///< The median for one run. 0 unless the verification passed.
  bool timestamps = false;  ///< From timestamp queries, or else from the wall clock.
  double flops = 0;         ///< Of one run.
  double bytes = 0;         ///< Of the operands, each counted once.
  Resources resources{};
};

/// One kernel that the tuner tried.
struct Trial {
  std::string kernel;
  double seconds = 0;   ///< 0 if there is an error.
  std::string error{};  ///< Why it did not run, or how its result was wrong.
};

struct TuneProgress {
  Trial leader;         ///< The fastest so far. Its kernel is empty until one has run.
  double fraction = 0;  ///< Of the budget.
};

struct TuneOptions {
  /// After this long no new kernel is begun. The present choice is always timed.
  double seconds = 10;
  Operands<Placement> sizes{};  ///< As in `MeasureOptions`.
  std::string family{};         ///< If not empty, the only one whose kernels may challenge.
  std::function<void(const Trial&, const TuneProgress&)> onTrial{};
  /// Set it, from any thread, to end early with the best so far.
  const std::atomic<bool>* cancel = nullptr;
};

struct Tuned {
  TuningEntry entry;
  std::vector<Trial> trials;  ///< In order. A close race is run again, so a kernel may recur.
  double flops = 0;           ///< Of one run.
  bool cancelled = false;
};

/// One step of the sweep's ladder. Its numbers are 0 if there is an error.
struct Rung {
  std::string name, description, kernel;
  std::string error{};  ///< Why it did not run, or how its result was wrong.
  double seconds = 0;
  double gigaflopsPerSecond = 0;
  double speedUp = 0;           ///< Over the rung "naive", if that ran.
  double shareOfPeak = 0;       ///< Of the peak of the multipliers that it uses.
  double shareOfBandwidth = 0;  ///< With each operand counted once.
  Resources resources{};
  bool wrong = false;  ///< It ran and failed verification, which no kernel should.
};

/// What the device reaches when it does nothing else. 0 where a probe cannot run.
struct Peaks {
  double flopsPerSecond = 0;
  double matrixFlopsPerSecond = 0;
  double bytesPerSecond = 0;
};

struct SweepOptions {
  std::int64_t size = 0;             ///< Of the square matrices. 0 means what suits the device.
  std::vector<std::string> rungs{};  ///< Their names. Empty means all.
  double seconds = 0.2;              ///< Of timing, for each.
  std::function<void(const Rung&, std::size_t index, std::size_t count)> onRung{};
  /// Set it, from any thread, to end after the rung that is running.
  const std::atomic<bool>* cancel = nullptr;
};

struct Sweep {
  std::int64_t size = 0;
  Peaks peaks;
  std::vector<Rung> rungs;
  bool cancelled = false;
};

}  // namespace wgemm

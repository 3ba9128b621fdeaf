// Checks and times kernels on random data.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "options/sketch.h"
#include "runtime/gpu.h"

namespace wgemm::cli {

struct MeasureOptions {
  gpu::TimingOptions timing{.warmUpSeconds = 0.5, .seconds = 1};
  std::int64_t samples = 1024;  ///< Outputs to check, or 0 for all.
  std::int64_t copies = 1;      ///< Of the weights, which take turns.
};

struct Measurement {
  [[nodiscard]] bool succeeded() const { return error.empty(); }

  std::string kernel;
  std::string error{};  ///< Why it did not run, or how its result is wrong. Then it is not timed.
  Verification verification{};
  gpu::Timing timing{};
  double gigaflopsPerSecond = 0;
  double gigabytesPerSecond = 0;  ///< With each operand counted once.
};

/// One for each value of `Options::kernel` in `kernels`, all on the same data.
std::vector<Measurement> measure(const Context& context, const Case& sketched,
                                 const std::vector<std::string>& kernels,
                                 const MeasureOptions& options = {});

void printTable(const std::vector<Measurement>& measurements);
nlohmann::json toJson(const Measurement& measurement);

/// Throws the first one's error, if any has one.
void requireSuccess(const std::vector<Measurement>& measurements);

}  // namespace wgemm::cli

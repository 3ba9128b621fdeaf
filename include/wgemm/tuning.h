// Tuning tables: what was measured of devices, and the kernels that were fastest on them.
// docs/tuning.md has the format.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wgemm/error.h"

namespace wgemm {

/// What tuning found for one bucket of problems on one device.
struct TuningEntry {
  bool operator==(const TuningEntry&) const = default;

  // The key.
  std::string adapter{}, implementation{}, features{};
  std::string kind{};                   ///< The operands' types and layouts.
  std::array<std::int64_t, 4> sizes{};  ///< The batch, M, N and K, each rounded up.

  std::string kernel{};  ///< As `Options::kernel` takes it.
  double seconds = 0;
  std::string defaultKernel{};  ///< The cost model's choice.
  double defaultSeconds = 0;    ///< 0 if that could not be timed.
};

/// What `Context::calibrate` measured of one device. A figure of 0 was not measured, or was too
/// noisy to tell.
struct Calibration {
  bool operator==(const Calibration&) const = default;

  std::string adapter{}, implementation{};  ///< The key.

  int computeUnits = 0;
  double flopsPerSecond = 0;        ///< In f32. A multiply-add counts as two.
  double matrixFlopsPerSecond = 0;  ///< With subgroup matrices.
  double bytesPerSecond = 0;        ///< Read from the device's memory, not from its caches.
  double launchSeconds = 0;         ///< What one more tiny dispatch adds to a pass.
  int workgroupBytesPerUnit = 0;    ///< The workgroup memory that a unit's workgroups share.
  int registersPerThread = 0;       ///< Beyond these a thread spills.
  double spread = 0;                ///< How far repeated measurements disagreed: a ratio from 1 up.
};

struct TuningTable {
  static constexpr int kVersion = 1;

  /// Errors begin with `name`, for which a file's is best.
  static Result<TuningTable> tryParse(std::string_view json,
                                      std::string_view name = "the tuning table");
  static TuningTable parse(std::string_view json, std::string_view name = "the tuning table") {
    return tryParse(json, name).value();
  }

  /// The newer entries and calibrations replace those with the same key. A calibration with no
  /// figure is left out.
  void merge(const TuningTable& newer);

  std::vector<TuningEntry> entries{};
  std::vector<Calibration> calibrations{};
};

/// The table in its versioned JSON form, which both runtimes read.
std::string toJson(const TuningTable& table);

}  // namespace wgemm

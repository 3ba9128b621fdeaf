// Tuning tables: the kernels that were measured to be fastest. docs/tuning.md has the format.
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

struct TuningTable {
  static constexpr int kVersion = 1;

  /// Errors begin with `name`, for which a file's is best.
  static Result<TuningTable> tryParse(std::string_view json,
                                      std::string_view name = "the tuning table");
  static TuningTable parse(std::string_view json, std::string_view name = "the tuning table") {
    return tryParse(json, name).value();
  }

  /// The newer entries replace those with the same key.
  void merge(const TuningTable& newer);

  std::vector<TuningEntry> entries{};
};

/// The table in its versioned JSON form, which both runtimes read.
std::string toJson(const TuningTable& table);

}  // namespace wgemm

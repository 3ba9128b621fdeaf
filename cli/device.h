// The device that a command runs on, and its tuning table.
#pragma once

#include "options/command.h"
#include "wgemm/runtime.h"

namespace wgemm::cli {

struct DeviceChoice {
  void addOptions(const Command& command);
  void addUntunedFlag(const Command& command);

  /// With `table()` added.
  [[nodiscard]] Context open() const;
  /// The adapter's name, and whether it is a GPU.
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] Options optionsFor(std::string kernel) const {
    return {.kernel = std::move(kernel), .shippedTuning = !untuned};
  }

  /// The file that was named, or else the one in the user's cache folder. Throws if there is none.
  [[nodiscard]] std::string writableTablePath() const;
  /// A missing file costs only speed, and so does a damaged one that nobody named. Each gets a
  /// note.
  [[nodiscard]] TuningTable table() const;

  OpenOptions adapter;
  std::optional<std::string> tuningFile;
  bool untuned = false;
};

}  // namespace wgemm::cli

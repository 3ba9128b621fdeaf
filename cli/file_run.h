// What `wgemm matmul` and `wgemm conv2d` have in common: files in, and a file out.
#pragma once

#include "device.h"
#include "options/settings.h"

namespace wgemm::cli {

struct FileRun {
  /// Adds the options for the output, the bias, the addend and the device.
  void addOptions(const Command& command);
  void run(const Problem& settings) const;

  Operands<std::optional<std::string>> inputs;
  std::string output;
  DeviceChoice device;
  Options options;
  GivenOptions given;
  bool verify = false;
};

}  // namespace wgemm::cli

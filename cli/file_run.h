// What the commands of all operations have in common: files in, and a file out.
#pragma once

#include "device.h"
#include "options/settings.h"

namespace wgemm::cli {

struct FileRun {
  /// Adds the options for the output, the kernel and the device.
  void addOptions(const Command& command);
  /// Adds those for the operands of a product's epilogue.
  void addEpilogueFiles(const Command& command);
  void run(const AnyProblem& settings) const;

  Operands<std::optional<std::string>> inputs;
  std::string output;
  DeviceChoice device;
  Options options;
  GivenOptions given;
  bool verify = false;
  bool isInteger = false;  ///< A and B are bytes, and are multiplied as integers.
};

}  // namespace wgemm::cli

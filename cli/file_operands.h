// The files of a call's operands, and the problem that their headers make of its settings.
#pragma once

#include <map>

#include "files/input.h"

namespace wgemm::cli {

struct FileOperands {
  /// With `isInteger`, A and B stay bytes. Otherwise integers are converted to floats.
  FileOperands(const Operands<std::optional<std::string>>& names, AnyProblem settings,
               bool isInteger);

  std::map<Slot, ArrayFile> files;
  Operands<HostTensor> described;  ///< Types and shapes, with no data.
  AnyProblem problem;
  std::vector<std::string> warnings;
};

}  // namespace wgemm::cli

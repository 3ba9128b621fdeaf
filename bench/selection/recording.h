// The timings that `./run bench selection record` writes. docs/selection.md has the format.
#pragma once

#include <filesystem>

#include "wgemm/plan.h"

namespace wgemm::selection {

struct Timing {
  std::string kernel;  ///< Without `split`.
  int slices = 0;
  double seconds = 0;
};

struct RecordedSize {
  Operands<Placement> shapes;
  std::vector<Timing> timings;
};

struct RecordedLayer {
  bool heldOut = false;  ///< The fit must not see it.
  AnyProblem problem;
  std::vector<RecordedSize> sizes;
};

struct Recording {
  DeviceCaps caps;
  std::vector<RecordedLayer> layers;
};

/// Throws if the file is missing or malformed.
Recording readRecording(const std::filesystem::path& path);

}  // namespace wgemm::selection

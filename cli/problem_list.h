// A model's problems in a text file: one on each line, as the command line takes it.
#pragma once

#include "options/sketch.h"

namespace wgemm::cli {

/// `#` begins a comment, and a line that recurs counts once. `check` throws if a case is of no use,
/// so that a mistake in the last line does not wait for the work on the others. Errors and warnings
/// name the file and the line.
std::vector<Case> readProblemList(const std::string& path, const DeviceCaps& caps,
                                  const std::function<void(const Case&)>& check);

}  // namespace wgemm::cli

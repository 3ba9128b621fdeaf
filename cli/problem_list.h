// A model's problems in a text file: one on each line, as the command line takes it.
#pragma once

#include "options/sketch.h"

namespace wgemm::cli {

/// `#` begins a comment, and a line that recurs counts once. Errors name the file and the line.
std::vector<Case> readProblemList(const std::string& path, const DeviceCaps& caps);

}  // namespace wgemm::cli

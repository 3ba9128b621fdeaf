// Tuning tables on disk. Every error begins with the file's name.
#pragma once

#include <string>

#include "wgemm/tuning.h"

namespace wgemm::cli {

/// In the user's cache folder, or empty if the environment names none.
std::string defaultTuningPath();

/// A file that is missing or empty holds no entries.
TuningTable readTuning(const std::string& path);
/// The same, and warns of entries that are misspelt.
TuningTable readTuningWithWarnings(const std::string& path);

/// Makes the folder, and throws if the file could not be written there.
void checkWritable(const std::string& path);

/// Merges `newer` into what the file holds at that moment, which no other process can change
/// meanwhile, and replaces the file in one step. A damaged file is an error, and stays as it is.
void mergeIntoFile(const std::string& path, const TuningTable& newer);

}  // namespace wgemm::cli

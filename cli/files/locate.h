// From an operand as it is written to the file and the place that hold its data.
#pragma once

#include "files/stored_array.h"

namespace wgemm::cli {

struct LocatedArray {
  std::string path;  ///< For a model in several files, it may be another than the one named.
  StoredArray stored;
};

/// Takes "file.npy", or "FILE:NAME" for a GGUF file, a safetensors file or the index of its shards.
/// It reads headers only. Every error begins with a file's name.
LocatedArray locateArray(const std::string& operand);

}  // namespace wgemm::cli

// The safetensors format: the length of a JSON header, the header, and then all the data.
#pragma once

#include "files/stored_array.h"

namespace wgemm::cli {

inline constexpr std::int64_t kMaxSafetensorsHeaderBytes = 1 << 24;

/// `head` is the first `kMaxSafetensorsHeaderBytes` of a file, or all of a shorter one. Throws
/// unless the file holds all the data of the tensor `name`.
StoredArray parseSafetensorsHeader(std::span<const std::byte> head, std::int64_t fileBytes,
                                   const std::string& name);

/// `index` is the text of a model.safetensors.index.json. Returns a path from that file's folder.
std::string shardHolding(std::string_view index, const std::string& name);

}  // namespace wgemm::cli

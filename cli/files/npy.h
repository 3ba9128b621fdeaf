// NumPy's .npy format, versions 1 to 3.
#pragma once

#include "files/stored_array.h"

namespace wgemm::cli {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr std::int64_t kMaxNpyHeaderBytes = 1 << 16;

/// `head` is the first `kMaxNpyHeaderBytes` of a file, or all of a shorter one. Throws unless the
/// file holds all the data that its header claims.
StoredArray parseNpyHeader(std::span<const std::byte> head, std::int64_t fileBytes);

/// What goes before the array's data.
std::string npyHeader(const HostArray& array);

}  // namespace wgemm::cli

// What must hold of an array whose header was accepted.
#pragma once

#include <functional>
#include <numeric>

#include "files/npy.h"
#include "fuzz.h"

namespace wgemm::fuzz {

/// What we write of it, we read back the same.
inline void checkRoundTrip(const HostArray& array) {
  const std::string file = cli::npyHeader(array).append(cli::asText(array.data));
  const cli::StoredArray stored = cli::parseNpyHeader(asBytes(file), std::ssize(file));
  require(stored.shape == array.shape && stored.type.bytes == bytesOf(array.dtype));
  require(stored.dataOffset + stored.dataBytes() == std::ssize(file));
}

inline void checkArray(const cli::StoredArray& stored, std::string_view file) {
  require(stored.dataOffset >= 0 && stored.dataOffset + stored.dataBytes() <= std::ssize(file));
  const auto data = asBytes(file).subspan(static_cast<std::size_t>(stored.dataOffset),
                                          static_cast<std::size_t>(stored.dataBytes()));
  // Codes come last, since they refuse floats.
  for (const cli::Role role : {cli::Role::values, cli::Role::zeroPoints, cli::Role::codes}) {
    const HostArray array = cli::decode(stored, {data.begin(), data.end()}, role);
    require(std::ssize(array.data) == std::accumulate(array.shape.begin(), array.shape.end(),
                                                      bytesOf(array.dtype), std::multiplies()));
    checkRoundTrip(array);
  }
}

}  // namespace wgemm::fuzz

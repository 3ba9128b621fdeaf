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
  using enum cli::Role;
  for (const cli::Role role : {values, codes, zeroPoints, mask, lengths, bytes, int8s, uint8s}) {
    // Each role refuses other arrays, so one's error does not end the input.
    const Result<HostArray> decoded =
        attempt([&] { return cli::decode(stored, {data.begin(), data.end()}, role); });
    if (!decoded) {
      require(decoded.error().code() == ErrorCode::invalidArgument, decoded.error().what());
      continue;
    }
    const HostArray& array = decoded.value();
    require(std::ssize(array.data) == std::accumulate(array.shape.begin(), array.shape.end(),
                                                      bytesOf(array.dtype), std::multiplies()));
    checkRoundTrip(array);
  }
}

}  // namespace wgemm::fuzz

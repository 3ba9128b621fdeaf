// Bytes from the disk.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "support/fail.h"

namespace wgemm::cli {

/// Puts `name` before any error of `body`. The functions below leave that to their callers.
template <class Body>
auto namingFile(const std::string& name, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", name, error.what());
  }
}

/// Throws unless the path is a plain file's.
std::int64_t sizeOfFile(const std::string& path);

std::ifstream openFile(const std::string& path);

std::vector<std::byte> readRange(const std::string& path, std::int64_t offset, std::int64_t bytes);

/// The first `bytes`, or all of a shorter file.
std::vector<std::byte> readHead(const std::string& path, std::int64_t bytes);

inline constexpr std::int64_t kMaxTextBytes = 1 << 24;

std::string readUtf8(const std::string& path);

}  // namespace wgemm::cli

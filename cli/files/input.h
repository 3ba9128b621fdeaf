// Operands and settings from files. Every error begins with the file's name.
#pragma once

#include <string>

#include "files/stored_array.h"

namespace wgemm::cli {

inline constexpr std::int64_t kMaxTextBytes = 1 << 24;

/// An operand whose header has been read and checked, and whose data has not.
class ArrayFile {
 public:
  /// From "file.npy" or "file.safetensors:tensor.name".
  ArrayFile(const std::string& operand, Role role);

  /// Its type once loaded and its shape, with no data.
  [[nodiscard]] HostTensor describe() const;
  /// Says on standard error if it converts the type.
  [[nodiscard]] HostArray load() const;

 private:
  std::string operand_, path_;
  Role role_;
  StoredArray stored_;
};

/// As UTF-8.
std::string readText(const std::string& path);

}  // namespace wgemm::cli

// Operands and settings from files. Every error begins with the file's name.
#pragma once

#include <string>

#include "files/locate.h"

namespace wgemm::cli {

/// An operand whose header has been read and checked, and whose data has not.
class ArrayFile {
 public:
  /// From "file.npy", or from a model's file and a tensor's name: "file.gguf:tensor.name".
  ArrayFile(const std::string& operand, Role role);

  [[nodiscard]] const std::string& operand() const { return operand_; }
  [[nodiscard]] const StoredArray& stored() const { return array_.stored; }
  /// Its type once loaded and its shape, with no data.
  [[nodiscard]] HostTensor describe() const;
  /// Says on standard error if it converts the type.
  [[nodiscard]] HostArray load() const;

 private:
  std::string operand_;
  Role role_;
  LocatedArray array_;
};

/// As UTF-8.
std::string readText(const std::string& path);

}  // namespace wgemm::cli

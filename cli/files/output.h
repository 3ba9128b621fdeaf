// Files are written beside their destination and then renamed, so a failure leaves an earlier
// file whole.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>

#include "wgemm/host.h"

namespace wgemm::cli {

/// Throws if no file could have this path. It saves finding that out after the work.
void checkDestination(const std::string& path);

/// The same for an array, with a warning if the name promises another format than .npy.
void checkArrayDestination(const std::string& path);

/// NumPy cannot read bf16, so that becomes f32 of the same values, with a note that names `path`.
HostArray readableByNumpy(HostArray array, const std::string& path);

/// A file that has been written in full, and has not yet taken its name.
class StagedFile {
 public:
  StagedFile(std::string path, std::initializer_list<std::span<const std::byte>> parts);
  /// As .npy.
  StagedFile(std::string path, const HostArray& array);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() { discard(); }

  void commit();

 private:
  void discard();
  [[noreturn]] void failWriting(std::error_code error);

  std::string path_;
  std::filesystem::path destination_, temporary_;
};

}  // namespace wgemm::cli

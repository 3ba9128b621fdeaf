#include "files/output.h"

#include <fstream>
#include <random>

#include "files/npy.h"
#include "options/warning.h"
#include "support/fail.h"
#include "support/text.h"

namespace wgemm::cli {

namespace fs = std::filesystem;

void checkDestination(const std::string& path) {
  std::error_code ignored;
  if (path.empty()) failInvalid("the output's name is empty");
  if (fs::is_directory(path, ignored)) failInvalid("{}: it is a directory; expected a file", path);
  const fs::path folder = fs::path(path).parent_path();
  if (!folder.empty() && !fs::is_directory(folder, ignored)) {
    failInvalid("{}: there is no directory {}", path, folder.string());
  }
}

void checkArrayDestination(const std::string& path) {
  checkDestination(path);
  const std::string extension = fs::path(path).extension().string();
  if (extension.empty() || lowerCase(extension) == ".npy") return;
  warn({fmt::format("{}: the extension {} has no effect, as the file is always written as .npy",
                    path, extension)});
}

HostArray readableByNumpy(HostArray array, const std::string& path) {
  if (array.dtype != DType::bf16) return array;
  fmt::print(stderr, "note: {}: the bf16 values are written as float32, as .npy has no bf16\n",
             path);
  const std::vector<float> values = array.floats();
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  return {DType::f32, array.shape, {bytes.begin(), bytes.end()}};
}

StagedFile::StagedFile(std::string path, std::initializer_list<std::span<const std::byte>> parts)
    : path_(std::move(path)) {
  checkDestination(path_);
  std::error_code error, ignored;
  const fs::file_status earlier = fs::status(path_, ignored);
  // A pipe or a device cannot be replaced, and is written to as it is. A link is followed.
  if (!fs::is_other(earlier)) {
    destination_ = fs::weakly_canonical(path_, error);
    if (error) failWriting(error);
    temporary_ = destination_.parent_path() / fmt::format(".wgemm-{:08x}", std::random_device()());
  }

  std::ofstream file(temporary_.empty() ? fs::path(path_) : temporary_, std::ios::binary);
  if (fs::is_regular_file(earlier) && file)
    fs::permissions(temporary_, earlier.permissions(), ignored);
  for (const auto part : parts)
    file.write(reinterpret_cast<const char*>(part.data()), std::ssize(part));
  file.close();
  if (!file) failWriting({errno, std::generic_category()});
}

StagedFile::StagedFile(std::string path, const HostArray& array)
    : StagedFile(std::move(path),
                 {std::as_bytes(std::span<const char>(npyHeader(array))), array.data}) {}

void StagedFile::commit() {
  std::error_code error;
  if (!temporary_.empty()) fs::rename(temporary_, destination_, error);
  if (error) failWriting(error);
  temporary_.clear();
}

void StagedFile::discard() {
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void StagedFile::failWriting(std::error_code error) {
  discard();
  failInvalid("{}: it could not be written: {}", path_, error.message());
}

}  // namespace wgemm::cli

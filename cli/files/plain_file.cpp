#include "files/plain_file.h"

#include <algorithm>
#include <filesystem>

#include "files/encoding.h"
#include "files/stored_array.h"

namespace wgemm::cli {

namespace fs = std::filesystem;

std::int64_t sizeOfFile(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) failInvalid("{}", error.message());
  if (fs::is_directory(status)) failInvalid("it is a directory; expected a file");
  if (!fs::is_regular_file(status)) failInvalid("it is a pipe or a device; expected a plain file");
  return static_cast<std::int64_t>(fs::file_size(path));
}

std::ifstream openFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) failInvalid("{}", std::generic_category().message(errno));
  return file;
}

std::vector<std::byte> readRange(const std::string& path, std::int64_t offset, std::int64_t bytes) {
  std::ifstream file = openFile(path);
  std::vector<std::byte> data(static_cast<std::size_t>(bytes));
  file.seekg(offset).read(reinterpret_cast<char*>(data.data()), bytes);
  if (!file) failInvalid("it could not be read to its end");
  return data;
}

std::vector<std::byte> readHead(const std::string& path, std::int64_t bytes) {
  return readRange(path, 0, std::min(sizeOfFile(path), bytes));
}

std::string readUtf8(const std::string& path) {
  const std::int64_t size = sizeOfFile(path);
  if (size > kMaxTextBytes) failInvalid("it has {} bytes; the limit is 16 MiB", size);
  return toUtf8(asText(readRange(path, 0, size)));
}

}  // namespace wgemm::cli

#include "files/input.h"

#include <filesystem>
#include <fstream>

#include "files/encoding.h"
#include "files/npy.h"
#include "files/safetensors.h"
#include "support/names.h"
#include "support/text.h"

namespace wgemm::cli {
namespace {

namespace fs = std::filesystem;

template <class Body>
auto namingFile(const std::string& name, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", name, error.what());
  }
}

std::int64_t sizeOf(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) failInvalid("{}", error.message());
  if (fs::is_directory(status)) failInvalid("it is a directory; expected a file");
  if (!fs::is_regular_file(status)) failInvalid("it is a pipe or a device; expected a plain file");
  return static_cast<std::int64_t>(fs::file_size(path));
}

std::vector<std::byte> readRange(const std::string& path, std::int64_t offset, std::int64_t bytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) failInvalid("{}", std::generic_category().message(errno));
  std::vector<std::byte> data(static_cast<std::size_t>(bytes));
  file.seekg(offset).read(reinterpret_cast<char*>(data.data()), bytes);
  if (!file) failInvalid("it could not be read to its end");
  return data;
}

bool isSafetensors(std::string_view path) { return lowerCase(path).ends_with(".safetensors"); }

/// All of the operand, unless a tensor's name follows. A colon may also be part of a file's name.
std::string pathIn(const std::string& operand) {
  std::error_code ignored;
  if (fs::exists(operand, ignored)) return operand;
  for (auto colon = operand.find(':'); colon != std::string::npos;
       colon = operand.find(':', colon + 1)) {
    std::string path = operand.substr(0, colon);
    if (isSafetensors(path) || fs::is_regular_file(path, ignored)) return path;
  }
  return operand;
}

}  // namespace

ArrayFile::ArrayFile(const std::string& operand, Role role)
    : operand_(operand), path_(pathIn(operand)), role_(role) {
  stored_ = namingFile(path_, [&] {
    const std::int64_t size = sizeOf(path_);
    if (path_ == operand && !isSafetensors(path_)) {
      return parseNpyHeader(readRange(path_, 0, std::min(size, kMaxNpyHeaderBytes)), size);
    }
    return parseSafetensorsHeader(readRange(path_, 0, std::min(size, kMaxSafetensorsHeaderBytes)),
                                  size, operand.substr(std::min(path_.size() + 1, operand.size())));
  });
}

HostTensor ArrayFile::describe() const {
  return {
      namingFile(operand_, [&] { return decodedType(stored_.type, role_); }), {}, stored_.shape};
}

HostArray ArrayFile::load() const {
  HostArray array = namingFile(operand_, [&] {
    return decode(stored_, readRange(path_, stored_.dataOffset, stored_.dataBytes()), role_);
  });
  if (isConverted(stored_.type, role_)) {
    const bool isBoolean = role_ == Role::mask && array.dtype == DType::u8;
    fmt::print(stderr, "note: {}: converted from {} to {}\n", operand_, stored_.type.name(),
               isBoolean ? "bool" : nameOf(array.dtype));
  }
  return array;
}

std::string readText(const std::string& path) {
  return namingFile(path, [&] {
    const std::int64_t size = sizeOf(path);
    if (size > kMaxTextBytes) failInvalid("it has {} bytes; the limit is 16 MiB", size);
    return toUtf8(asText(readRange(path, 0, size)));
  });
}

}  // namespace wgemm::cli

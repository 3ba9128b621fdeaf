// A temporary folder, and the files that the tests write into it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "files/input.h"

namespace wgemm::cli {

using Values = std::vector<float>;

template <class T>
std::string bytesOf(const std::vector<T>& values, bool bigEndian = false) {
  std::string bytes(asText(std::as_bytes(std::span(values))));
  for (auto item = bytes.begin(); bigEndian && item != bytes.end(); item += sizeof(T)) {
    std::reverse(item, item + sizeof(T));
  }
  return bytes;
}

inline std::string npyWith(const std::string& dictionary, const std::string& data,
                           char version = 1) {
  const auto length = static_cast<std::uint32_t>(dictionary.size() + 1);
  return std::string("\x93NUMPY") + version + '\0' +
         bytesOf(std::vector{length}).substr(0, version == 1 ? 2 : 4) + dictionary + "\n" + data;
}

inline std::string npy(const std::string& descr, const std::string& shape,
                       const std::string& data) {
  return npyWith("{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" + shape + "), }",
                 data);
}

inline std::string safetensors(const std::string& header, const std::string& data) {
  return bytesOf(std::vector<std::uint64_t>{header.size()}) + header + data;
}

inline testing::AssertionResult contains(std::string_view text, std::string_view words) {
  return testing::AssertionResult(text.find(words) != std::string_view::npos) << text;
}

template <class Body>
testing::AssertionResult failsWith(const Body& body, std::string_view words) {
  try {
    body();
  } catch (const Error& error) {
    return contains(error.what(), words);
  }
  return testing::AssertionFailure() << "it did not fail";
}

class InFolder : public testing::Test {
 protected:
  InFolder() { std::filesystem::create_directory(folder); }
  ~InFolder() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] std::string path(const std::string& name) const { return (folder / name).string(); }

  void write(const std::string& name, const std::string& contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
  }

  [[nodiscard]] HostArray load(const std::string& name, Role role = Role::values) const {
    return ArrayFile(path(name), role).load();
  }

  std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                 ("wgemm-test-" + std::to_string(std::random_device()()));
};

}  // namespace wgemm::cli

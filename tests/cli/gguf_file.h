// Writes GGUF files, whole or in pieces that a test may get wrong.
#pragma once

#include "folder.h"

namespace wgemm::cli::gguf {

inline constexpr std::uint32_t kF32 = 0, kF16 = 1, kQ4_0 = 2, kQ8_0 = 8, kQ4_K = 12, kI8 = 24,
                               kBf16 = 30;
inline constexpr std::uint32_t kUint16 = 2, kUint32 = 4, kString = 8, kArray = 9;

inline std::string u16(std::uint16_t value) { return bytesOf(std::vector{value}); }
inline std::string u32(std::uint32_t value) { return bytesOf(std::vector{value}); }
inline std::string u64(std::uint64_t value) { return bytesOf(std::vector{value}); }
inline std::string text(const std::string& value) { return u64(value.size()) + value; }

inline std::string start(std::uint64_t tensors, std::uint64_t keys, std::uint32_t version = 3) {
  return "GGUF" + u32(version) + u64(tensors) + u64(keys);
}

inline std::string key(const std::string& name, std::uint32_t type, const std::string& value) {
  return text(name) + u32(type) + value;
}

/// `sizes` are in the file's order, with a row's length first.
inline std::string entry(const std::string& name, const std::vector<std::uint64_t>& sizes,
                         std::uint32_t type, std::uint64_t offset) {
  return text(name) + u32(static_cast<std::uint32_t>(sizes.size())) + bytesOf(sizes) + u32(type) +
         u64(offset);
}

inline std::string padded(std::string bytes, std::size_t alignment = 32) {
  bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
  return bytes;
}

struct Stored {
  std::string name;
  std::vector<std::uint64_t> sizes;
  std::uint32_t type;
  std::string data;
};

inline std::string file(const std::vector<Stored>& tensors,
                        const std::vector<std::string>& keys = {}, std::size_t alignment = 32,
                        std::uint32_t version = 3) {
  std::string header = start(tensors.size(), keys.size(), version);
  for (const std::string& pair : keys) header += pair;
  std::string data;
  for (const Stored& tensor : tensors) {
    data = padded(data, alignment);
    header += entry(tensor.name, tensor.sizes, tensor.type, data.size());
    data += tensor.data;
  }
  return padded(header, alignment) + data;
}

/// A block of Q8_0 whose scale is 0.5 and whose codes are all `code`.
inline std::string halves(char code) { return u16(0x3800) + std::string(32, code); }

}  // namespace wgemm::cli::gguf

#include "files/gguf.h"

#include <algorithm>
#include <bit>
#include <set>

#include "files/encoding.h"
#include "files/ggml_types.h"
#include "format/format.h"
#include "support/arithmetic.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

// A large vocabulary takes some megabytes, and a large model has some thousands of tensors.
constexpr std::uint64_t kMaxGgufHeaderBytes = 1 << 27;
constexpr std::uint64_t kMaxGgufEntries = 1 << 16;
constexpr std::uint64_t kMaxKeyBytes = 65535;
/// The specification allows 64, and diffusion models have longer names all the same.
constexpr std::uint64_t kMaxTensorNameBytes = 1024;
constexpr std::uint64_t kMaxGgufRank = 4;
constexpr int kMaxArrayDepth = 16;

/// Reads a header from front to back. A count is checked before anything is done that often.
class GgufCursor {
 public:
  GgufCursor(std::istream& file, std::int64_t fileBytes)
      : file_(file), fileBytes_(static_cast<std::uint64_t>(fileBytes)) {}

  std::uint64_t number(std::size_t bytes) {
    std::array<std::byte, 8> buffer{};
    read(reinterpret_cast<char*>(buffer.data()), bytes);
    return readUnsigned(std::span(buffer).first(bytes));
  }

  /// Reads how many `things` follow, each of which takes `leastBytes` or more.
  std::uint64_t count(std::string_view things, std::uint64_t leastBytes,
                      std::uint64_t limit = kMaxGgufHeaderBytes) {
    const std::uint64_t claimed = number(8);
    if (claimed > (fileBytes_ - position_) / leastBytes) {
      failInvalid("it is cut short or damaged: its header claims {} {}, and only {} bytes follow",
                  claimed, things, fileBytes_ - position_);
    }
    if (claimed > limit)
      failInvalid("its header claims {} {}; the limit is {}", claimed, things, limit);
    checkRoom(claimed * leastBytes);
    return claimed;
  }

  std::string string(std::string_view things, std::uint64_t limit) {
    std::string text(count(things, 1, limit), '\0');
    read(text.data(), text.size());
    return text;
  }

  void skip(std::uint64_t bytes) {
    if (bytes == 0) return;
    checkRoom(bytes);
    // A seek would throw the stream's buffer away at each word of a vocabulary.
    file_.ignore(static_cast<std::streamsize>(bytes));
    advance(bytes);
  }

  [[nodiscard]] std::int64_t position() const { return static_cast<std::int64_t>(position_); }

 private:
  void checkRoom(std::uint64_t bytes) const {
    if (bytes > fileBytes_ - position_) failInvalid("it is cut short, inside its header");
    if (bytes > kMaxGgufHeaderBytes - position_)
      failInvalid("its header claims {} bytes or more; the limit is 128 MiB", position_ + bytes);
  }

  void read(char* to, std::uint64_t bytes) {
    checkRoom(bytes);
    file_.read(to, static_cast<std::streamsize>(bytes));
    advance(bytes);
  }

  void advance(std::uint64_t bytes) {
    if (static_cast<std::uint64_t>(file_.gcount()) != bytes)
      failInvalid("it could not be read to its end");
    position_ += bytes;
  }

  std::istream& file_;
  std::uint64_t fileBytes_, position_ = 0;
};

enum class ValueKind : std::uint8_t { integer, otherScalar, string, array };

struct ValueType {
  ValueKind kind;
  std::uint64_t leastBytes;
};

ValueType readValueType(GgufCursor& cursor) {
  using enum ValueKind;
  // u8, i8, u16, i16, u32, i32, f32, bool, string, array, u64, i64 and f64.
  constexpr auto kTypes = std::to_array<ValueType>({{integer, 1},
                                                    {integer, 1},
                                                    {integer, 2},
                                                    {integer, 2},
                                                    {integer, 4},
                                                    {integer, 4},
                                                    {otherScalar, 4},
                                                    {otherScalar, 1},
                                                    {string, 8},
                                                    {array, 12},
                                                    {integer, 8},
                                                    {integer, 8},
                                                    {otherScalar, 8}});
  const std::uint64_t number = cursor.number(4);
  if (number >= kTypes.size()) {
    failInvalid("its header is damaged: a value has the type {}; expected 0 to {}", number,
                kTypes.size() - 1);
  }
  return kTypes[number];
}

void skipValues(GgufCursor& cursor, ValueType type, std::uint64_t count, int depth) {
  if (type.kind == ValueKind::string) {
    for (std::uint64_t i = 0; i < count; ++i) cursor.skip(cursor.count("bytes of a string", 1));
  } else if (type.kind == ValueKind::array) {
    if (depth == kMaxArrayDepth)
      failInvalid("its header nests arrays over {} levels, which is the limit", kMaxArrayDepth);
    for (std::uint64_t i = 0; i < count; ++i) {
      const ValueType item = readValueType(cursor);
      skipValues(cursor, item, cursor.count("items of an array", item.leastBytes), depth + 1);
    }
  } else {
    cursor.skip(count * type.leastBytes);
  }
}

struct GgufMetadata {
  std::uint64_t alignment = 32, parts = 1;
};

GgufMetadata readMetadata(GgufCursor& cursor, std::uint64_t count) {
  GgufMetadata metadata;
  std::set<std::string> keys;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::string key = cursor.string("bytes of a key", kMaxKeyBytes);
    if (!keys.insert(key).second)
      failInvalid("its header is damaged: the key {:?} is repeated", key.substr(0, 200));
    const ValueType type = readValueType(cursor);
    const bool isAlignment = key == "general.alignment";
    if (!isAlignment && key != "split.count") {
      skipValues(cursor, type, 1, 0);
      continue;
    }
    if (type.kind != ValueKind::integer)
      failInvalid("its header is damaged: expected {} to be an integer", key);
    (isAlignment ? metadata.alignment : metadata.parts) = cursor.number(type.leastBytes);
  }
  // The specification asks for the first, and ggml for the second.
  const bool isValid = metadata.alignment % 8 == 0 || std::has_single_bit(metadata.alignment);
  if (!isValid || metadata.alignment == 0 || metadata.alignment > (1U << 30)) {
    failInvalid("general.alignment is {}; expected a multiple of 8 or a power of two, up to 2^30",
                metadata.alignment);
  }
  return metadata;
}

/// Its offset is still counted from the start of the data.
GgufTensor readTensor(GgufCursor& cursor, std::uint64_t alignment) {
  GgufTensor tensor{.name = cursor.string("bytes of a tensor's name", kMaxTensorNameBytes)};
  const auto size = [&](std::string_view what) {
    const std::uint64_t value = cursor.number(8);
    if (value >= static_cast<std::uint64_t>(kSaturated)) {
      failInvalid("its header is damaged: the tensor {:?} has the {} {}, which no file reaches",
                  tensor.name, what, value);
    }
    return static_cast<std::int64_t>(value);
  };
  const std::uint64_t rank = cursor.number(4);
  if (rank > kMaxGgufRank) {
    failInvalid("its header is damaged: the tensor {:?} has {} axes; expected at most {}",
                tensor.name, rank, kMaxGgufRank);
  }
  while (tensor.shape.size() < rank) tensor.shape.insert(tensor.shape.begin(), size("size"));
  tensor.type = static_cast<std::uint32_t>(cursor.number(4));
  tensor.dataOffset = size("offset");
  if (static_cast<std::uint64_t>(tensor.dataOffset) % alignment != 0) {
    failInvalid(
        "its header is damaged: the tensor {:?} has the offset {}; expected a multiple of {}",
        tensor.name, tensor.dataOffset, alignment);
  }
  return tensor;
}

void checkInside(const GgufTensor& tensor, std::int64_t fileBytes) {
  std::int64_t bytes = 0;
  if (readableGgmlType(tensor.type)) {
    const StoredArray stored = tensor.stored();
    bytes = stored.type.bytes;
    for (const std::int64_t size : stored.shape) bytes = saturatingProduct(bytes, size);
  }
  if (bytes >= kSaturated) {
    failInvalid("its header is damaged: the tensor {:?} has the shape {}, which no file holds",
                tensor.name, tensor.shape);
  }
  if (tensor.dataOffset + bytes > fileBytes) {
    failInvalid("it is cut short or damaged: it has {} bytes, and the tensor {:?} needs {}",
                fileBytes, tensor.name, tensor.dataOffset + bytes);
  }
}

void checkGgufMagic(std::istream& file) {
  std::string head(64, '\0');
  head.resize(static_cast<std::size_t>(file.read(head.data(), std::ssize(head)).gcount()));
  file.clear();
  file.seekg(0);
  if (!head.empty() && kGgufMagic.starts_with(head.substr(0, kGgufMagic.size()))) return;
  refuseLookalike(head, "a GGUF file");
  for (const std::string_view earlier : {"lmgg", "fmgg", "tjgg"}) {
    if (head.starts_with(earlier))
      failInvalid("it is a GGML file, from before GGUF; expected GGUF");
  }
  failInvalid("it is not a GGUF file");
}

void checkGgufVersion(std::uint64_t version) {
  // Nothing else marks the byte order.
  if (version != 0 && version % (1 << 24) == 0)
    failInvalid("it is big-endian; expected a little-endian GGUF file");
  if (version != 2 && version != 3) failInvalid("its GGUF version is {}; expected 2 or 3", version);
}

}  // namespace

StoredArray GgufTensor::stored() const {
  const std::optional<GgmlType> readable = readableGgmlType(type);
  if (!readable) failGgmlType(name, type);
  StoredArray array{.type = readable->element,
                    .shape = shape,
                    .dataOffset = dataOffset,
                    .isGguf = true,
                    .blockFormat = readable->blockFormat};
  if (!readable->blockFormat) return array;
  const Format& format = formatOf(*readable->blockFormat);
  if (shape.empty() || shape.back() % format.blockSize != 0) {
    failInvalid("the tensor {:?} is {} {}; expected rows that are a multiple of {} weights", name,
                format.name, shape, format.blockSize);
  }
  array.shape.back() = shape.back() / format.blockSize * format.blockBytes;
  return array;
}

GgufHeader parseGgufHeader(std::istream& file, std::int64_t fileBytes) {
  checkGgufMagic(file);
  GgufCursor cursor(file, fileBytes);
  cursor.skip(kGgufMagic.size());
  checkGgufVersion(cursor.number(4));
  const std::uint64_t tensors = cursor.count("tensors", 24, kMaxGgufEntries);
  const GgufMetadata metadata = readMetadata(cursor, cursor.count("keys", 13, kMaxGgufEntries));

  GgufHeader header{.parts = metadata.parts};
  std::set<std::string> names;
  while (header.tensors.size() < tensors) {
    const GgufTensor& tensor = header.tensors.emplace_back(readTensor(cursor, metadata.alignment));
    if (!names.insert(tensor.name).second)
      failInvalid("its header is damaged: the tensor {:?} is repeated", tensor.name);
  }
  const std::int64_t dataStart =
      roundUp(cursor.position(), static_cast<std::int64_t>(metadata.alignment));
  for (GgufTensor& tensor : header.tensors) {
    tensor.dataOffset += dataStart;
    checkInside(tensor, fileBytes);
  }
  return header;
}

}  // namespace wgemm::cli

#include "files/safetensors.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "files/encoding.h"
#include "files/tensor_names.h"
#include "json/forms.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

using nlohmann::json;

constexpr std::size_t kLengthBytes = 8;
constexpr std::string_view kMetadata = "__metadata__";

[[noreturn]] void failNoTensor(const json& tensors, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& item : tensors.items()) {
    if (item.key() != kMetadata) names.push_back(item.key());
  }
  failInvalid("{}", describeMissingTensor(name, names));
}

ElementType typeOf(const json& entry) {
  constexpr std::array<std::string_view, 13> kNames{
      "F16", "F32", "F64", "BF16", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64", "BOOL"};
  using enum Number;
  constexpr std::array<ElementType, kNames.size()> kTypes{{{ieeeFloat, 2},
                                                           {ieeeFloat, 4},
                                                           {ieeeFloat, 8},
                                                           {brainFloat, 2},
                                                           {signedInteger, 1},
                                                           {signedInteger, 2},
                                                           {signedInteger, 4},
                                                           {signedInteger, 8},
                                                           {unsignedInteger, 1},
                                                           {unsignedInteger, 2},
                                                           {unsignedInteger, 4},
                                                           {unsignedInteger, 8},
                                                           {boolean, 1}}};
  const auto field = entry.find("dtype");
  const std::string name =
      field != entry.end() && field->is_string() ? field->get<std::string>() : "";
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return kTypes[i];
  }
  failInvalid("its dtype is {:?}; expected one of {}", name.substr(0, 20), fmt::join(kNames, ", "));
}

Shape sizesOf(const json& entry, const char* key) {
  const auto isSize = [](const json& value) {
    return value.is_number_unsigned() && value.get<std::uint64_t>() < (std::uint64_t{1} << 62);
  };
  const auto field = entry.find(key);
  if (field == entry.end() || !field->is_array() ||
      !std::all_of(field->begin(), field->end(), isSize)) {
    failInvalid("its header is damaged: expected {} to be a list of sizes", key);
  }
  return field->get<Shape>();
}

}  // namespace

StoredArray parseSafetensorsHeader(std::span<const std::byte> head, std::int64_t fileBytes,
                                   const std::string& name) {
  // The format has no magic number, only a length and then a JSON object.
  const std::size_t brace = asText(head).find_first_not_of(" \t\r\n", kLengthBytes);
  if (brace == std::string_view::npos || head[brace] != std::byte{'{'}) {
    refuseLookalike(asText(head), "a safetensors file");
    failInvalid("it is not a safetensors file");
  }
  const std::uint64_t length = readUnsigned(head.first(kLengthBytes));
  if (length > kMaxSafetensorsHeaderBytes - kLengthBytes) {
    failInvalid("its header claims {} bytes; the limit is 16 MiB", length);
  }
  if (length > head.size() - kLengthBytes) failInvalid("it is cut short, inside its header");

  const json header = parseShallowJson(asText(head.subspan(kLengthBytes, length)), "its header");
  const auto entry = header.find(name);
  if (entry == header.end() || name == kMetadata) failNoTensor(header, name);

  StoredArray stored{.type = typeOf(*entry), .shape = sizesOf(*entry, "shape")};
  const Shape range = sizesOf(*entry, "data_offsets");
  if (range.size() != 2 || range[1] - range[0] != stored.dataBytes()) {
    failInvalid("its header is damaged: expected data_offsets {} bytes apart, for {} {}",
                stored.dataBytes(), stored.type.name(), stored.shape);
  }
  stored.dataOffset = static_cast<std::int64_t>(kLengthBytes + length) + range[0];
  stored.checkFits(fileBytes);
  return stored;
}

std::string shardHolding(std::string_view index, const std::string& name) {
  refuseLookalike(index, "the index of safetensors shards");
  const json parsed = parseShallowJson(index, "it");
  const auto shards = parsed.find("weight_map");
  if (shards == parsed.end() || !shards->is_object())
    failInvalid("it has no object \"weight_map\"; expected the index of safetensors shards");
  const auto entry = shards->find(name);
  if (entry == shards->end()) failNoTensor(*shards, name);

  // An index that came with a download must not reach the user's other files.
  std::string shard = entry->is_string() ? entry->get<std::string>() : "";
  const std::filesystem::path path(shard);
  if (shard.empty() || shard.find('\0') != std::string::npos || path.has_root_path() ||
      std::ranges::count(path, std::filesystem::path("..")) > 0) {
    failInvalid("its weight_map has {} for {:?}; expected the name of a file in its own folder",
                entry->dump(-1, ' ', true).substr(0, 200), name);
  }
  return shard;
}

}  // namespace wgemm::cli

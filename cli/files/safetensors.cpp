#include "files/safetensors.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "files/encoding.h"
#include "json/forms.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

using nlohmann::json;

constexpr std::size_t kLengthBytes = 8;
constexpr std::string_view kMetadata = "__metadata__";

/// A model has hundreds of tensors, so only those that begin most like `name` are listed.
[[noreturn]] void failNoTensor(const json& header, const std::string& name) {
  constexpr std::size_t kListed = 12;
  std::vector<std::string> names;
  for (const auto& item : header.items()) {
    if (item.key() != kMetadata) names.push_back(item.key().substr(0, 200));
  }
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& other) {
    return std::ranges::mismatch(name, other).in1 - name.begin();
  });
  const std::size_t count = names.size();
  names.resize(std::min(count, kListed));
  failInvalid(
      "{}; it holds {:?}{}",
      name.empty() ? "name a tensor, as FILE:NAME" : fmt::format("it has no tensor {:?}", name),
      fmt::join(names, ", "), count > kListed ? fmt::format(" and {} more", count - kListed) : "");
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

}  // namespace wgemm::cli

#include "files/locate.h"

#include <filesystem>

#include "files/gguf.h"
#include "files/npy.h"
#include "files/plain_file.h"
#include "files/safetensors.h"
#include "files/tensor_names.h"
#include "support/text.h"

namespace wgemm::cli {
namespace {

namespace fs = std::filesystem;

enum class Container : std::uint8_t { npy, safetensors, shardIndex, gguf };

std::optional<Container> modelByExtension(std::string_view path) {
  const std::string name = lowerCase(path);
  if (name.ends_with(".safetensors")) return Container::safetensors;
  if (name.ends_with(".json")) return Container::shardIndex;
  if (name.ends_with(".gguf")) return Container::gguf;
  return std::nullopt;
}

Container containerOf(const std::string& path, bool hasName) {
  // Magic numbers come first: Ollama's models have no extension, and our outputs may have any.
  const std::vector<std::byte> head = readHead(path, 8);
  if (asText(head).starts_with(kGgufMagic)) return Container::gguf;
  if (!hasName && asText(head).starts_with(kNpyMagic)) return Container::npy;
  return modelByExtension(path).value_or(hasName ? Container::safetensors : Container::npy);
}

/// All of the operand, unless a tensor's name follows. A colon may also be part of a file's name.
std::string pathIn(const std::string& operand) {
  std::error_code ignored;
  if (fs::exists(operand, ignored)) return operand;
  for (auto colon = operand.find(':'); colon != std::string::npos;
       colon = operand.find(':', colon + 1)) {
    std::string path = operand.substr(0, colon);
    if (modelByExtension(path) || fs::is_regular_file(path, ignored)) return path;
  }
  return operand;
}

LocatedArray inSafetensors(const std::string& path, const std::string& name) {
  return {path, parseSafetensorsHeader(readHead(path, kMaxSafetensorsHeaderBytes), sizeOfFile(path),
                                       name)};
}

LocatedArray inShards(const std::string& index, const std::string& name) {
  const std::string shard =
      (fs::path(index).parent_path() / shardHolding(readUtf8(index), name)).string();
  std::error_code ignored;
  if (!fs::exists(shard, ignored))
    failInvalid("it puts {:?} in the shard {:?}, which is missing", name, shard);
  return namingFile("its shard " + shard, [&] { return inSafetensors(shard, name); });
}

/// Looks for a tensor in one GGUF file after another, and keeps the names that it passes.
struct GgufSearch {
  std::optional<LocatedArray> in(const std::string& path) {
    const std::int64_t size = sizeOfFile(path);
    std::ifstream file = openFile(path);
    const GgufHeader header = parseGgufHeader(file, size);
    parts = header.parts;
    for (const GgufTensor& tensor : header.tensors) {
      if (!name.empty() && tensor.name == name) return LocatedArray{path, tensor.stored()};
      others.push_back(tensor.name);
    }
    return std::nullopt;
  }

  std::string name;
  std::vector<std::string> others{};
  std::uint64_t parts = 1;
};

std::string endOfPartName(std::uint64_t part, std::uint64_t parts) {
  return fmt::format("-{:05}-of-{:05}.gguf", part, parts);
}

/// The parts of a split model refer to each other by nothing but the pattern of their names.
std::vector<std::string> otherParts(const std::string& path, std::uint64_t parts) {
  constexpr std::uint64_t kMaxParts = 99999;
  if (parts > kMaxParts) failInvalid("split.count is {}; the limit is {}", parts, kMaxParts);
  const std::string stem =
      path.substr(0, path.size() - std::min(path.size(), endOfPartName(1, 1).size()));
  std::vector<std::string> paths;
  for (std::uint64_t part = 1; part <= parts; ++part)
    paths.push_back(stem + endOfPartName(part, parts));
  if (std::erase(paths, path) == 0) paths.clear();
  return paths;
}

LocatedArray inGguf(const std::string& path, const std::string& name) {
  GgufSearch search{name};
  if (const auto found = search.in(path)) return *found;
  const std::uint64_t parts = search.parts;
  if (parts <= 1) failInvalid("{}", describeMissingTensor(name, search.others));

  const std::vector<std::string> paths = otherParts(path, parts);
  std::string gap;
  if (paths.empty())
    gap = fmt::format("the others are found only by names like model{}", endOfPartName(1, parts));
  for (const std::string& part : paths) {
    std::error_code ignored;
    if (!fs::exists(part, ignored)) {
      if (gap.empty()) gap = part + " is missing";
    } else if (const auto found = namingFile("its part " + part, [&] { return search.in(part); })) {
      return *found;
    }
  }
  const std::string missing = describeMissingTensor(name, search.others);
  if (gap.empty()) failInvalid("{}", missing);
  failInvalid("the model is split into {} parts, and {}; in the parts that were read, {}", parts,
              gap, missing);
}

}  // namespace

LocatedArray locateArray(const std::string& operand) {
  const std::string path = pathIn(operand);
  const std::string name = operand.substr(std::min(path.size() + 1, operand.size()));
  return namingFile(path, [&]() -> LocatedArray {
    switch (containerOf(path, path != operand)) {
      case Container::safetensors:
        return inSafetensors(path, name);
      case Container::shardIndex:
        return inShards(path, name);
      case Container::gguf:
        return inGguf(path, name);
      case Container::npy:
        break;
    }
    return {path, parseNpyHeader(readHead(path, kMaxNpyHeaderBytes), sizeOfFile(path))};
  });
}

}  // namespace wgemm::cli

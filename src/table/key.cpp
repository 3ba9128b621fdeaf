#include "table/key.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "support/fail.h"
#include "support/text.h"

namespace wgemm {
namespace {

std::int64_t roundedUp(std::int64_t size) {
  const auto power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(size)));
  return power >= 4 && size <= power / 4 * 3 ? power / 4 * 3 : power;
}

std::string featuresOf(const DeviceCaps& caps) {
  return fmt::format("{}{}{}{} KiB", caps.shaderF16 ? "f16, " : "",
                     caps.subgroups ? "subgroups, " : "", caps.subgroupMatrix ? "matrices, " : "",
                     caps.limits.maxComputeWorkgroupStorageSize / 1024);
}

bool isSpeltAsFeatures(std::string_view text) {
  for (const std::string_view word : {"f16, ", "subgroups, ", "matrices, "}) {
    if (text.starts_with(word)) text.remove_prefix(word.size());
  }
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  return digits > 0 && text.substr(digits) == " KiB";
}

}  // namespace

std::string adapterOf(const DeviceCaps& caps) {
  std::string name;
  for (const char letter : lowerCase(
           caps.description.empty() ? caps.vendor + " " + caps.architecture : caps.description)) {
    if (letter != '_' && isIdentifierCharacter(letter)) {
      name += letter;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name.empty() ? "unknown" : name;
}

ProblemShape bucketOf(const ProblemShape& extents) {
  return {roundedUp(extents.batch), roundedUp(extents.m), roundedUp(extents.n),
          roundedUp(extents.k)};
}

ProblemShape bucketOf(const TuningEntry& entry) {
  return {entry.sizes[0], entry.sizes[1], entry.sizes[2], entry.sizes[3]};
}

TuningEntry keyOf(std::string kind, const ProblemShape& extents, const DeviceCaps& caps) {
  const auto [batch, m, n, k] = bucketOf(extents);
  return {.adapter = adapterOf(caps),
          .implementation = caps.implementation,
          .features = featuresOf(caps),
          .kind = std::move(kind),
          .sizes = {batch, m, n, k}};
}

bool canReach(const LoopNest& largest, const TuningEntry& entry) {
  const std::array sizes{largest.batch(), largest.m(), largest.n(), largest.k()};
  return std::ranges::equal(sizes, entry.sizes, [](const Size& size, std::int64_t bucket) {
    const std::int64_t most = roundedUp(size.value);
    return size.fixed() ? bucket == most
                        : bucket >= 1 && bucket <= most && bucket == roundedUp(bucket);
  });
}

bool keepToFeatures(DeviceCaps& caps, std::string_view features) {
  const std::string before = featuresOf(caps);
  const auto has = [&](std::string_view word) { return features.find(word) != std::string::npos; };
  caps.shaderF16 = caps.shaderF16 && has("f16");
  caps.subgroups = caps.subgroups && has("subgroups");
  caps.subgroupMatrix = caps.subgroupMatrix && has("matrices");
  if (const std::size_t comma = features.rfind(", "); comma != std::string::npos)
    features.remove_prefix(comma + 2);
  int kibibytes = 0;
  std::from_chars(features.data(), features.data() + features.size(), kibibytes);
  std::int64_t& bytes = caps.limits.maxComputeWorkgroupStorageSize;
  bytes = std::min(bytes, std::int64_t{kibibytes} * 1024);
  return featuresOf(caps) != before;
}

std::vector<std::string> misspeltFeatures(const TuningTable& table, std::string_view name) {
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < table.entries.size(); ++i) {
    const std::string& features = table.entries[i].features;
    if (isSpeltAsFeatures(features)) continue;
    warnings.push_back(fmt::format(
        "{}: table.entries[{}].features is \"{}\", so the entry may be skipped; expected a list "
        "such as \"f16, subgroups, matrices, 48 KiB\"",
        name, i, features));
  }
  return warnings;
}

Calibration calibrationKeyOf(const DeviceCaps& caps) {
  return {.adapter = adapterOf(caps), .implementation = caps.implementation};
}

std::string flawOf(const Calibration& calibration) {
  struct Figure {
    std::string_view name;
    double value, least, most;
  };
  for (const auto& [name, value, least, most] : std::initializer_list<Figure>{
           {"computeUnits", 1.0 * calibration.computeUnits, 1, 4096},
           {"flopsPerSecond", calibration.flopsPerSecond, 1e6, 1e17},
           {"matrixFlopsPerSecond", calibration.matrixFlopsPerSecond, 1e6, 1e18},
           {"bytesPerSecond", calibration.bytesPerSecond, 1e6, 1e15},
           {"launchSeconds", calibration.launchSeconds, 1e-8, 1},
           {"workgroupBytesPerUnit", 1.0 * calibration.workgroupBytesPerUnit, 16 << 10, 1 << 20},
           {"registersPerThread", 1.0 * calibration.registersPerThread, 16, 1024},
           {"spread", calibration.spread, 1, 100}}) {
    const bool plausible = value == 0 || (value >= least && value <= most);
    if (!plausible)
      return fmt::format("{} is {}; expected 0, or {} to {}", name, value, least, most);
  }
  return {};
}

bool hasFigures(const Calibration& calibration) {
  return calibration != Calibration{.adapter = calibration.adapter,
                                    .implementation = calibration.implementation,
                                    .spread = calibration.spread};
}

const TuningTable& shippedTuning() {
  static const TuningTable kTable = TuningTable::parse(
#include "shipped_tuning.inc"
  );
  return kTable;
}

}  // namespace wgemm

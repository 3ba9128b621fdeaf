#include "plan/candidates.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "kernels/budget.h"
#include "kernels/kernel_name.h"
#include "plan/pieces.h"
#include "support/fail.h"
#include "table/key.h"

namespace wgemm {
namespace {

std::string whyOverLimits(const Geometry& geometry, const Limits& limits) {
  const std::int64_t threads =
      std::min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX);
  if (geometry.threads > threads) {
    return fmt::format(
        "it needs {} threads, and maxComputeInvocationsPerWorkgroup or "
        "maxComputeWorkgroupSizeX is {}",
        geometry.threads, threads);
  }
  if (geometry.workgroupBytes > limits.maxComputeWorkgroupStorageSize) {
    return fmt::format(
        "it needs {} bytes of workgroup memory, and maxComputeWorkgroupStorageSize is {}",
        geometry.workgroupBytes, limits.maxComputeWorkgroupStorageSize);
  }
  return {};
}

/// Returns the most that one dispatch covers, where operands must be cut to fit their bindings or
/// lie in several buffers.
ProblemShape pieceOfLargest(const LoopNest& nest, const Limits& limits) {
  const std::optional<Shape> smallest = smallestPiece(nest, limits);
  if (!smallest) return {kNeverCut, kNeverCut, kNeverCut, kNeverCut};
  const Shape extents = clampedExtents(nest, *smallest);
  return {std::accumulate(extents.begin(), extents.end() - 3, std::int64_t{1}, saturatingProduct),
          extents[nest.mAxis()], extents[nest.nAxis()], extents[nest.kAxis()]};
}

/// Fills in the candidate's geometry and cost, or returns why it is rejected.
std::string assess(Candidate& candidate, const LoopNest& nest, const ProblemShape& piece,
                   const Target& target) {
  const Kernel& kernel = *candidate.kernel;
  if (std::string why = kernel.whyUnsupported(nest, target); !why.empty()) return why;
  if (candidate.slices.value_or(0) > 0 && !kernel.splitsK()) return "it does not split k";
  // Split-K leaves the epilogue's operands to its second pass.
  const std::int64_t bindings = mostBindings(target.caps.limits);
  candidate.needsSplitK = nest.storageBindings() > bindings;
  if (candidate.needsSplitK && (candidate.slices == 0 || !kernel.splitsK())) {
    return fmt::format(
        "without split-K it binds {} buffers, and maxStorageBuffersPerShaderStage is {}",
        nest.storageBindings(), bindings);
  }
  const Geometry geometry = kernel.geometry(nest, target);
  if (std::string why = whyOverLimits(geometry, target.caps.limits); !why.empty()) return why;
  if (!target.failures.empty()) {
    if (const Failure* failure = target.failure(candidate.needs())) {
      return fmt::format("its shader {}: {}", symptomOf(*failure), failure->message);
    }
  }
  candidate.geometry = geometry;
  const OpCounts counts = kernel.opCounts(nest, target);
  candidate.cost = CostModel(geometry, counts, kernel.memoryUse(nest), piece, target.profile);
  candidate.overBudget = budgetExcess(kernel, nest, target);
  return {};
}

}  // namespace

std::string Candidate::name(int count) const {
  return count == 0 ? baseName : fmt::format("{},split={}", baseName, count);
}

std::string Candidate::needs() const {
  if (!ownNeeds.empty()) return std::string(ownNeeds);
  std::string shared = kernel->needs();
  return shared.empty() ? baseName : shared;
}

bool Candidate::isTunedFor(const ProblemShape& canonical) const {
  return tunedFor && *tunedFor == bucketOf(canonical);
}

std::vector<Candidate> enumerate(const Operation& operation, const MappedNests& largest,
                                 const Target& target, std::string_view forced) {
  const std::span<const Family* const> families = familiesNamed(operation.families(), forced);
  const KernelName wanted = parseKernelName(forced);
  std::vector<Candidate> candidates;
  candidates.reserve(256);
  std::set<std::string> seen;
  std::map<const Mapping*, std::pair<LoopNest, ProblemShape>> parts;
  for (const Family* family : families) {
    std::string why = family->whyUnsupported(largest.lowered(), target);
    Kernels kernels = why.empty() ? family->candidates(largest.lowered(), target) : Kernels();
    if (kernels.empty()) {
      if (why.empty()) why = "none of its tiles suits the device";
      candidates.push_back({.baseName = std::string(family->name), .rejection = std::move(why)});
    }
    for (std::unique_ptr<Kernel>& kernel : kernels) {
      wanted.applyTo(*kernel);
      std::string name = nameOf(*kernel);
      if (!wanted.settings.empty() && !seen.insert(name).second) continue;
      const auto [known, isNew] = parts.try_emplace(&kernel->mapping());
      auto& [nest, piece] = known->second;
      if (isNew) {
        nest = partOf(largest[kernel->mapping()]);
        piece = pieceOfLargest(nest, target.caps.limits);
      }
      Candidate& candidate = candidates.emplace_back(Candidate{
          .kernel = std::move(kernel), .baseName = std::move(name), .slices = wanted.slices});
      candidate.rejection = assess(candidate, nest, piece, target);
    }
  }
  return candidates;
}

void keepToBudget(std::vector<Candidate>& candidates) {
  const auto isWithin = [](const Candidate& c) {
    return c.rejection.empty() && c.overBudget.empty();
  };
  if (std::ranges::none_of(candidates, isWithin)) return;
  for (Candidate& candidate : candidates) {
    if (candidate.rejection.empty()) candidate.rejection = candidate.overBudget;
  }
}

Candidate candidateNamed(const Operation& operation, const MappedNests& largest,
                         const Target& target, const std::string& name) {
  auto named = attempt([&] { return enumerate(operation, largest, target, name); });
  if (named && named.value().size() == 1) return std::move(named.value().front());
  return {.baseName = name,
          .rejection = named ? "it leaves some settings open" : named.error().what()};
}

}  // namespace wgemm

#include "plan/candidates.h"

#include <algorithm>
#include <set>

#include "plan/kernel_name.h"
#include "support/fail.h"
#include "tune/key.h"

namespace wgemm {
namespace {

std::string limitRefusal(const Geometry& geometry, const Limits& limits) {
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

std::string assess(Candidate& candidate, const Product& product, const Target& target) {
  const Kernel& kernel = *candidate.kernel;
  if (std::string why = kernel.refusal(product, target); !why.empty()) return why;
  if (candidate.slices.value_or(0) > 0 && !kernel.splitsK()) return "it does not split k";
  const Geometry geometry = kernel.geometry(product, target);
  if (std::string why = limitRefusal(geometry, target.caps.limits); !why.empty()) return why;
  if (!target.failures.empty()) {
    if (const Failure* failure = target.failure(candidate.needs())) {
      return "its shader did not compile: " + failure->message;
    }
  }
  candidate.cost = CostModel(geometry, kernel.effort(product, target), product, *target.profile);
  return {};
}

}  // namespace

Forms::Forms(const Product& lowered) : lowered_(lowered) {
  for (const Form form : kForms) {
    if (form == Form::channelwise && !isDepthwise(lowered)) continue;
    arranged_[static_cast<std::size_t>(form)] = arrange(lowered, form);
  }
}

std::string Candidate::name(int count) const {
  return count == 0 ? baseName : fmt::format("{},split={}", baseName, count);
}

std::string Candidate::needs() const {
  std::string shared = kernel->needs();
  return shared.empty() ? baseName : shared;
}

bool Candidate::isTunedFor(const Extents& plain) const {
  return tunedFor && *tunedFor == bucketOf(plain);
}

std::vector<Candidate> enumerate(const Forms& forms, const Target& target,
                                 std::string_view forced) {
  const KernelName wanted = parseKernelName(forced);
  std::vector<Candidate> candidates;
  candidates.reserve(256);
  std::set<std::string> seen;
  for (const Family* family : kFamilies) {
    if (wanted.family != nullptr && wanted.family != family) continue;
    if (std::string why = family->refusal(forms.lowered(), target); !why.empty()) {
      candidates.push_back({nullptr, std::string(family->name), std::move(why), {}, {}});
      continue;
    }
    for (std::unique_ptr<Kernel>& kernel : family->candidates(forms.lowered(), target)) {
      wanted.applyTo(*kernel);
      Candidate candidate{nullptr, nameOf(*kernel), {}, {}, wanted.slices};
      if (!wanted.settings.empty() && !seen.insert(candidate.baseName).second) continue;
      candidate.kernel = std::move(kernel);
      candidate.refusal = assess(candidate, forms[candidate.kernel->form()], target);
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

Candidate candidateNamed(const Forms& forms, const Target& target, const std::string& name) {
  Result<std::vector<Candidate>> named = attempt([&] { return enumerate(forms, target, name); });
  if (!named) return {nullptr, name, named.error().what(), {}, {}};
  if (named.value().size() != 1) return {nullptr, name, "it leaves some settings open", {}, {}};
  return std::move(named.value().front());
}

void addTuned(std::span<const TuningEntry* const> entries, const Forms& forms, const Target& target,
              std::vector<Candidate>& candidates) {
  std::vector<Extents> settled;
  for (const TuningEntry* entry : entries) {
    const Extents bucket = bucketOf(*entry);
    if (std::ranges::find(settled, bucket) != settled.end()) continue;
    Candidate& candidate = candidates.emplace_back(candidateNamed(forms, target, entry->kernel));
    if (candidate.refusal.empty()) {
      candidate.slices = candidate.slices.value_or(0);
      candidate.tunedFor = settled.emplace_back(bucket);
    } else {
      candidate.refusal = "its entry in the tuning table is skipped: " + candidate.refusal;
    }
  }
}

}  // namespace wgemm

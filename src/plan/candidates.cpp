#include "plan/candidates.h"

#include <algorithm>
#include <set>

#include "kernels/budget.h"
#include "kernels/kernel_name.h"
#include "plan/pieces.h"
#include "support/fail.h"
#include "table/key.h"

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

/// The most that one dispatch covers, where the operands must be cut to fit their bindings.
ProblemShape pieceOfLargest(const Product& product, const Limits& limits) {
  const std::optional<Shape> floor = smallestPiece(product, limits, 0);
  if (!floor) return {kNeverCut, kNeverCut, kNeverCut, kNeverCut};
  const auto along = [&](std::size_t axis) {
    return std::clamp<std::int64_t>(product.extents[axis].value, 1, (*floor)[axis]);
  };
  ProblemShape piece{1, along(product.mAxis()), along(product.nAxis()), along(product.kAxis())};
  for (std::size_t axis = 0; axis < product.batchRank(); ++axis) {
    piece.batch = saturatingProduct(piece.batch, along(axis));
  }
  return piece;
}

std::string assess(Candidate& candidate, const Product& product, const ProblemShape& piece,
                   const Target& target) {
  const Kernel& kernel = *candidate.kernel;
  if (std::string why = kernel.refusal(product, target); !why.empty()) return why;
  if (candidate.slices.value_or(0) > 0 && !kernel.splitsK()) return "it does not split k";
  const Geometry geometry = kernel.geometry(product, target);
  if (std::string why = limitRefusal(geometry, target.caps.limits); !why.empty()) return why;
  if (!target.failures.empty()) {
    if (const Failure* failure = target.failure(candidate.needs())) {
      return fmt::format("its shader {}: {}", symptomOf(*failure), failure->message);
    }
  }
  const OpCounts counts = kernel.opCounts(product, target);
  candidate.cost = CostModel(geometry, counts, product, piece, target.profile);
  candidate.overBudget = budgetExcess(kernel, product, target);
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

bool Candidate::isTunedFor(const ProblemShape& plain) const {
  return tunedFor && *tunedFor == bucketOf(plain);
}

std::vector<Candidate> enumerate(const Forms& forms, const Target& target,
                                 std::string_view forced) {
  const KernelName wanted = parseKernelName(forced);
  std::vector<Candidate> candidates;
  candidates.reserve(256);
  std::set<std::string> seen;
  std::array<std::optional<ProblemShape>, kForms.size()> pieces;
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
      const Form form = candidate.kernel->form();
      std::optional<ProblemShape>& piece = pieces[static_cast<std::size_t>(form)];
      if (!piece) piece = pieceOfLargest(forms[form], target.caps.limits);
      candidate.refusal = assess(candidate, forms[form], *piece, target);
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

void keepToBudget(std::vector<Candidate>& candidates) {
  const auto isWithin = [](const Candidate& c) {
    return c.refusal.empty() && c.overBudget.empty();
  };
  if (std::ranges::none_of(candidates, isWithin)) return;
  for (Candidate& candidate : candidates) {
    if (candidate.refusal.empty()) candidate.refusal = candidate.overBudget;
  }
}

Candidate candidateNamed(const Forms& forms, const Target& target, const std::string& name) {
  Result<std::vector<Candidate>> named = attempt([&] { return enumerate(forms, target, name); });
  if (!named) return {nullptr, name, named.error().what(), {}, {}};
  if (named.value().size() != 1) return {nullptr, name, "it leaves some settings open", {}, {}};
  return std::move(named.value().front());
}

}  // namespace wgemm

#include "plan/omitted_sizes.h"

#include <algorithm>
#include <numeric>

#include "plan/placement.h"
#include "support/fail.h"
#include "support/sort.h"

namespace wgemm {
namespace {

/// Returns the smallest strides that keep the outputs apart, with the axes nested as their bounds
/// are.
Shape tightStrides(const std::vector<Dim>& declared, const Sizes& shape) {
  std::vector<std::size_t> inward(declared.size());
  std::iota(inward.rbegin(), inward.rend(), 0);
  sortBy(inward, [&](std::size_t axis) { return declared[axis].max; });

  Shape strides(declared.size());
  std::int64_t covered = 1;
  for (const std::size_t axis : inward) {
    const Dim& dim = declared[axis];
    const std::int64_t most = roundDown(dim.max, dim.multipleOf);
    strides[axis] = dim.varies ? std::min(roundUp(covered, dim.multipleOf), most) : most;
    const std::int64_t steps = std::max<std::int64_t>(shape[axis].value - 1, 0);
    covered = saturatingSum(covered, saturatingProduct(steps, strides[axis]));
  }
  return strides;
}

Result<Lowered> checked(Lowered lowered, const Limits& limits) {
  return attempt([&] {
    neededBytes(lowered, limits);
    return std::move(lowered);
  });
}

/// Lowers with no omitted size above `cap`. The result is an error if the operands cannot be bound,
/// and it throws if their sizes do not go together.
Result<Lowered> lowerCapped(const Operation& operation, Operands<Placement> sizes,
                            const Limits& limits, std::int64_t cap) {
  Lowered lowered = operation.lower(sizes, Missing::takeLargest, cap);
  const std::vector<Dim>& declared = operation.declaration().output->strides;
  if (!sizes.out.strides.empty() || std::ranges::none_of(declared, &Dim::varies)) {
    return checked(std::move(lowered), limits);
  }
  sizes.out.strides = tightStrides(declared, lowered.stored.out.shape);
  if (Result<Lowered> widest = checked(std::move(lowered), limits)) return widest;
  return checked(operation.lower(sizes, Missing::takeLargest, cap), limits);
}

}  // namespace

Lowered lowerAtLargestValid(const Operation& operation, const Operands<Placement>& sizes,
                            const Limits& limits) {
  // If no size fits, one that is valid will do: an addend may lie in the output's own place.
  const auto fits = [&](Result<Lowered> result) {
    return result && layOutBuffers(result.value(), limits).out <= limits.maxBufferSize;
  };
  const Operands<Placement> given = sizesOnly(sizes);
  Result<Lowered> best = lowerCapped(operation, given, limits, kSaturated);
  if (fits(best)) return std::move(best).value();

  // Bisect on one cap for all omitted sizes. A cap that makes lowering throw is too low, as when an
  // image gets smaller than its filter.
  for (std::int64_t low = 0, high = kMaxStride; high - low > 1;) {
    const std::int64_t cap = std::midpoint(low, high);
    auto outcome = attempt([&] { return lowerCapped(operation, given, limits, cap); });
    const bool isTooHigh = outcome && !fits(outcome.value());
    (isTooHigh ? high : low) = cap;
    if (outcome && outcome.value() && (!isTooHigh || !best)) best = std::move(outcome.value());
  }
  return std::move(best).value();
}

Lowered lowerAtSmallest(const Operation& operation, const Operands<Placement>& operands) {
  Operands<Placement> unsized = operands;
  for (const Slot slot : kTensorSlots) unsized[slot].shape = unsized[slot].strides = {};
  // An image must be at least as large as its filter.
  for (std::int64_t cap = 1; cap < kMaxStride; cap *= 2) {
    auto lowered = attempt([&] { return operation.lower(unsized, Missing::takeLargest, cap); });
    if (lowered) return std::move(lowered).value();
  }
  return operation.lower(unsized);
}

Operands<std::int64_t> layOutBuffers(Lowered& lowered, const Limits& limits) {
  Operands<std::int64_t> bytes = neededBytes(lowered, limits);
  for (const Operand operand : lowered.nest.operands()) {
    View& view = lowered.nest[operand];
    if (!view.sharesOutputBuffer) continue;
    const std::int64_t offset = roundUp(bytes.out, lowered.stored[operand.slot].alignment);
    view.offset.value = offset * 8 / view.bits();
    view.buffer = Slot::out;
    bytes.out = offset + bytes[operand.slot];
  }
  return bytes;
}

}  // namespace wgemm

#include "plan/planner_state.h"

#include <algorithm>

#include "plan/omitted_sizes.h"
#include "plan/placement.h"
#include "plan/select.h"
#include "plan/tuned.h"
#include "problem/declared.h"
#include "support/names.h"
#include "table/key.h"

namespace wgemm {
namespace {

Lowered checkAndLower(const Problem& problem, const DeviceCaps& caps) {
  checkCaps(caps);
  checkFields(problem);
  Lowered largest = lower(problem, {}, Missing::takeLargest);
  // Where sizes vary, the smaller ones may still fit.
  const auto fixed = [&](Slot slot) {
    const StoredTensor& operand = largest.stored[slot];
    return std::ranges::all_of(operand.shape, &Size::fixed) &&
           std::ranges::all_of(operand.strides, &Size::fixed);
  };
  if (std::ranges::all_of(kRoles, fixed)) neededBytes(largest, caps.limits);
  return largest;
}

/// Equal for weights that pack to the same bytes in the same places. It stays below 2^53, so
/// JavaScript can carry it.
std::int64_t fingerprint(const StoredTensor& b, const Packing& packing) {
  std::uint64_t hash = 0xcbf29ce484222325U + static_cast<std::uint64_t>(b.dtype);
  for (std::size_t axis = 0; axis < b.shape.size(); ++axis) {
    for (const Size& number : {b.shape[axis], packing.strides[axis]}) {
      hash = (hash ^ static_cast<std::uint64_t>(number.value)) * 0x9e3779b97f4a7c15U;
      hash ^= hash >> 29U;
    }
  }
  return static_cast<std::int64_t>(hash >> 12U) + 1;
}

[[noreturn]] void failToBind(const Limits& limits) {
  fail(ErrorCode::limitExceeded,
       "the operands cannot be bound within maxStorageBufferBindingSize, {} bytes, by this kernel",
       bindingLimit(limits));
}

}  // namespace

Planner::State::State(Problem declared, const DeviceCaps& caps, const Options& options,
                      const std::vector<Failure>& failures, const TuningTable& tuning)
    : problem(std::move(declared)),
      target(caps, failures, calibrationFor(tuning, caps)),
      largest(checkAndLower(problem, caps)) {
  if (options.maxDispatchFlops < 0) {
    failInvalid("maxDispatchFlops is {}; expected 0 or more", options.maxDispatchFlops);
  }
  if (options.maxDispatchFlops != 0) {
    target.profile.dispatchFlops = std::min(options.maxDispatchFlops, kSaturated);
  }
  if (const Calibration* calibration = calibrationFor(tuning, caps)) {
    calibrationOrigin = howBorrowed(*calibration, caps);
  }
  if (largest.packing) {
    packing = fingerprint(largest.stored.b, *largest.packing);
    Product copy = packingCopy(largest.stored.b, *largest.packing, 0);
    // Cuts can shrink every reach of a copy to nothing, so there is always a floor.
    packFloor = smallestPiece(copy, caps.limits, 0).value();
    allowCuts(copy, caps.limits, packFloor);
    packShader = shaders.addCombine(copy, target, "pack weights");
  }
  const Forms forms(largest.product);
  candidates = enumerate(forms, target, options.kernel);
  keepToBudget(candidates);
  if (options.kernel.empty()) {
    const TuningTable* shipped = options.shippedTuning ? &shippedTuning() : nullptr;
    addTuned(entriesFor(tuning, shipped, forms[Form::plain], target), forms, target, candidates);
  }
  routes = selectRoutes(candidates, forms, target, shaders);
}

Stage Planner::State::run(const Lowered& lowered, const Operands<std::int64_t>& bufferBytes,
                          Scratch scratch) const {
  struct Attempt {
    const Route* route;
    Rank rank;
    bool tuned;
  };
  std::array<std::optional<Product>, kForms.size()> forms;
  const auto productIn = [&](Form form) -> const Product& {
    std::optional<Product>& product = forms[static_cast<std::size_t>(form)];
    if (!product) product = arrange(lowered.product, form);
    return *product;
  };
  Ranking ranking(target.profile);
  for (const Route& route : routes)
    ranking.add(route.algorithm(), shapeOf(productIn(route.form())));
  std::vector<Attempt> attempts;
  attempts.reserve(routes.size());
  for (const Rank& rank : ranking.ranks()) {
    const Route& route = routes[attempts.size()];
    const Candidate& candidate = *route.algorithm().candidate;
    attempts.push_back(
        {&route, rank,
         candidate.tunedFor && candidate.isTunedFor(shapeOf(productIn(Form::plain)))});
  }
  std::ranges::sort(attempts, {}, [](const Attempt& attempt) {
    return std::tuple(!attempt.tuned, attempt.rank.seconds, attempt.route);
  });

  const StoredTensor& out = lowered.stored.out;
  const auto layOut = [&](const Route& route, int slices, Scratch room) -> std::optional<Stage> {
    StageBuilder builder(target.caps.limits, target.profile.dispatchFlops, bufferBytes);
    const Product* plain = route.form() == Form::realigned ? &productIn(Form::plain) : nullptr;
    if (out.bytes() > 0 &&
        !route.layOut(productIn(route.form()), plain, slices, room, target, builder))
      return std::nullopt;
    Stage& stage = builder.stage;
    stage.kernel = route.algorithm().candidate->name(slices);
    stage.outDType = out.dtype;
    stage.outShape = valuesOf(out.shape);
    stage.outBytes = roundUp(out.bytes(), 4);
    return std::move(stage);
  };
  std::optional<Stage> needsMore;
  for (const auto& [route, rank, tuned] : attempts) {
    for (int slices = rank.slices;; slices /= 2) {
      std::optional<Stage> stage = layOut(*route, slices, {.offset = scratch.offset});
      if (!stage) break;
      if (stage->scratchBytes <= scratch.bytes) return std::move(*stage);
      if (!needsMore) needsMore = std::move(stage);
      if (slices <= 1 || route->hasFixedSlices()) break;
    }
  }
  if (!needsMore) failToBind(target.caps.limits);

  // A size that fits its bindings whole can have more partial sums than a piece of a larger one.
  // So the last resort is to cut it further, into pieces that take turns with the scratch.
  for (const auto& [route, rank, tuned] : attempts) {
    if (!route->algorithm().split) continue;
    std::optional<Stage> stage = layOut(*route, route->hasFixedSlices() ? rank.slices : 1, scratch);
    if (stage) return std::move(*stage);
  }
  return std::move(*needsMore);
}

std::int64_t Planner::State::leastScratch(const Lowered& lowered) const {
  if (lowered.stored.out.bytes() == 0) return 0;
  const Limits& limits = target.caps.limits;
  const Forms forms(lowered.product);
  const bool needsDetour = mayLieApart(forms[Form::plain], limits, kRoles) &&
                           std::ranges::any_of(routes, &Algorithm::split, &Route::algorithm);
  std::optional<std::int64_t> least;
  for (const Route& route : routes) {
    if (needsDetour && !route.algorithm().split) continue;
    const std::optional<std::int64_t> bytes = route.leastScratch(forms, limits);
    if (bytes) least = std::min(*bytes, least.value_or(kSaturated));
  }
  return least.value_or(0);
}

Stage Planner::State::pack(std::int64_t offset, std::int64_t bufferBytes) const {
  const Limits& limits = target.caps.limits;
  const StoredTensor& b = largest.stored.b;
  const std::int64_t packedBytes = largest.packing.value().bytes;
  if (packedBytes > limits.maxBufferSize) {
    fail(ErrorCode::limitExceeded, "the packed weights need {} bytes; maxBufferSize is {}",
         packedBytes, limits.maxBufferSize);
  }

  StageBuilder builder(limits, target.profile.dispatchFlops,
                       {.b = bufferBytes, .out = packedBytes});
  if (b.bytes() > 0) {
    Product copy = packingCopy(b, *largest.packing, offset);
    const Shape extents = pieceExtents(copy, limits, packFloor, 0).value();
    allowCuts(copy, limits, packFloor);
    const Geometry geometry = combineKernel().geometry(copy, target);
    Shape start(extents.size());
    do {
      if (!builder.add(pieceOf(copy, start, extents), geometry, packShader)) failToBind(limits);
    } while (nextPiece(copy, extents, copy.kAxis(), start));
  }
  Stage& stage = builder.stage;
  stage.kernel = "pack";
  stage.outDType = b.dtype;
  stage.outShape.push_back(packedBytes / bytesOf(b.dtype));
  stage.outBytes = packedBytes;
  return std::move(stage);
}

Planner::State::Nominal Planner::State::nominal(const Operands<Placement>& sizes) const {
  Lowered lowered = lowerAtLargestValid(problem, sizes, target.caps.limits);
  Operands<std::int64_t> bytes = layOutBuffers(lowered, target.caps.limits);
  bytes.scratch = kSaturated;
  Stage stage = run(lowered, bytes);
  return {std::move(lowered), std::move(stage), bytes.out};
}

}  // namespace wgemm

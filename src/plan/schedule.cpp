#include "plan/schedule.h"

#include "problem/footprint.h"
#include "support/fail.h"

namespace wgemm {
namespace {

bool runsOnce(const Pass& pass) { return pass.when == Pass::When::once; }

/// Returns the scratch of the passes that run once, or nothing if they are too large to run uncut.
std::optional<std::int64_t> uncutScratch(const Passes& all, const Limits& limits) {
  Passes passes(all.begin(), std::ranges::find_if_not(all, runsOnce));
  for (const Pass& pass : passes) {
    for (const Operand operand : pass.nest.operands()) {
      if (footprint(pass.nest, operand).size() > bindingRoom(limits)) return std::nullopt;
    }
  }
  const std::int64_t bytes = layOutTemporaries(passes, 0);
  return bytes <= limits.maxBufferSize ? std::optional(bytes) : std::nullopt;
}

}  // namespace

std::optional<Schedule> Schedule::create(const Algorithm& algorithm, int slices,
                                         const MappedNests& largest, const Target& target) {
  const Limits& limits = target.caps.limits;
  Schedule schedule;
  schedule.algorithm_ = algorithm;
  const LoopNest& whole = largest[schedule.kernel().mapping()];
  LoopNest nest = partOf(whole);
  schedule.sizesFixed_ = whole.isFixed();
  if (schedule.sizesFixed_) schedule.algorithm_.slices = slices;
  slices = schedule.mayTakeFewerSlices() ? kMaxSlices : schedule.fewestSlices();

  std::optional<Shape> smallest = smallestPiece(nest, limits, schedule.scratchBound(nest, slices));
  if (!smallest) return std::nullopt;
  // Only split-K has somewhere to leave the sums of a piece of k.
  if (!algorithm.split && std::exchange(smallest->back(), kNeverCut) != kNeverCut) {
    // Selection adds split-K for the sizes that need it, but only by the canonical mapping.
    const std::optional<Shape> usual = smallestPiece(partOf(largest.canonical()), limits);
    if (!usual || usual->back() == kNeverCut) return std::nullopt;
  }
  schedule.smallestPiece_ = std::move(*smallest);
  allowCuts(nest, limits, schedule.smallestPiece_);
  if (!schedule.kernel().supportsPiece(nest)) return std::nullopt;
  schedule.uncompiled_ = schedule.passesOf({std::move(nest)}, slices, largest, target);
  if (!uncutScratch(schedule.uncompiled_, limits)) return std::nullopt;
  // Pieces have no largest size, as a problem that just fits uncut is larger than any of them.
  const bool isWhole = std::ranges::min(schedule.smallestPiece_) == kNeverCut;
  if (isWhole || runsOnce(schedule.uncompiled_.front()))
    schedule.largestTemporaries_ = temporariesOf(schedule.uncompiled_);
  return schedule;
}

Passes Schedule::passesOf(std::vector<LoopNest> alongK, int slices, const MappedNests& whole,
                          const Target& target) const {
  const Size count = sizesFixed_ || !algorithm_.split ? Size(slices) : Size::varying(slices);
  Passes passes =
      kernel().passes({std::move(alongK), count, algorithm_.candidate->geometry.k, &whole}, target);
  for (Pass& pass : passes) {
    if (!runsOnce(pass)) break;
    allowCuts(pass.nest, target.caps.limits, Shape(pass.nest.extents.size(), kNeverCut));
  }
  return passes;
}

ScratchBound Schedule::scratchBound(const LoopNest& nest, int slices) const {
  return [this, &nest, slices](const Shape& extents) {
    return kernel().pieceScratch(nest, extents, slices);
  };
}

void Schedule::addShaderKeys(std::set<ShaderSet::Key>& keys) const {
  for (const Pass& pass : uncompiled_) keys.insert(ShaderSet::keyOf(pass, *algorithm_.candidate));
}

bool Schedule::writeShaders(const Target& target, ShaderSet& shaders) {
  if (!shaders.hasRoomFor(uncompiled_, *algorithm_.candidate)) return false;
  for (const Pass& pass : std::exchange(uncompiled_, {})) {
    compiled_.push_back({pass.kernel, pass.label, shaders.add(pass, *algorithm_.candidate, target),
                         pass.kernel->geometry(pass.nest, target)});
  }
  return true;
}

bool Schedule::addDispatches(const MappedNests& actual, int slices, Scratch scratch,
                             const Target& target, StageBuilder& builder) const {
  const LoopNest& whole = actual[kernel().mapping()];
  if (builder.parts.empty()) return addPieces(whole, actual, slices, scratch, target, builder);
  for (std::size_t part = 0; part < builder.parts.size(); ++part) {
    if (!addPieces(partOf(whole, part, builder.parts[part].offset), actual, slices, scratch, target,
                   builder))
      return false;
  }
  return true;
}

bool Schedule::addPieces(LoopNest nest, const MappedNests& actual, int slices, Scratch scratch,
                         const Target& target, StageBuilder& builder) const {
  const Limits& limits = target.caps.limits;
  const std::optional<Shape> extents =
      pieceExtents(nest, limits, smallestPiece_, scratchBound(nest, slices), scratch.bytes);
  if (!extents) return false;
  allowCuts(nest, limits, smallestPiece_);
  builder.checkRoomFor(ceilDiv(nest.k().value, extents->back()));

  // A temporary that moved with the sizes would need another binding at each.
  std::span<const Temporary> reserved;
  if (builder.reach == Reach::buffer) reserved = largestTemporaries_;
  const auto addPiece = [&](LoopNest whole, Shape start) {
    Passes passes = passesOf(piecesAlongK(std::move(whole), std::move(start), *extents), slices,
                             actual, target);
    Stage& stage = builder.stage;
    stage.scratchBytes =
        std::max(stage.scratchBytes, layOutTemporaries(passes, scratch.offset, reserved));
    if (!stage.dispatches.empty()) std::erase_if(passes, runsOnce);
    return addPasses(std::move(passes), builder);
  };
  // Most binds have a single piece, so the last piece takes the nest itself and saves a copy.
  Shape start(extents->size());
  for (Shape next = start; nextOutputs(nest, *extents, next); start = next) {
    if (!addPiece(nest, start)) return false;
  }
  return addPiece(std::move(nest), std::move(start));
}

bool Schedule::addPasses(Passes passes, StageBuilder& builder) const {
  const auto add = [&](Pass& pass) {
    const auto compiled = std::ranges::find_if(compiled_, [&](const CompiledPass& known) {
      return known.kernel == pass.kernel && known.label == pass.label;
    });
    if (compiled == compiled_.end())
      fail(ErrorCode::internal, "the pass \"{}\" has no shader", pass.label);
    return builder.add(pass.nest, compiled->geometry, compiled->shader);
  };
  const auto isFallback = [](const Pass& pass) { return pass.when == Pass::When::fallback; };
  for (auto pass = passes.begin(); pass != passes.end();) {
    const std::span fallbacks(pass + 1, std::find_if_not(pass + 1, passes.end(), isFallback));
    if (!add(*pass) && (fallbacks.empty() || !std::ranges::all_of(fallbacks, add))) return false;
    pass += 1 + std::ssize(fallbacks);
  }
  return true;
}

std::int64_t Schedule::scratchBesideSums(const MappedNests& largest) const {
  const LoopNest& nest = largest[kernel().mapping()];
  return kernel().pieceScratch(nest, clampedExtents(nest, Shape(nest.extents.size(), kNeverCut)),
                               0);
}

std::optional<std::int64_t> Schedule::leastScratch(const MappedNests& largest,
                                                   const Target& target) const {
  const Limits& limits = target.caps.limits;
  const LoopNest nest = partOf(largest[kernel().mapping()]);
  const int slices = fewestSlices();
  const ScratchBound bound = scratchBound(nest, slices);
  const std::optional<std::int64_t> uncut =
      uncutScratch(passesOf({nest}, slices, largest, target), limits);
  if (!uncut || !pieceExtents(nest, limits, smallestPiece_, bound)) return std::nullopt;
  Shape piece = smallestPiece_;
  // Varying images allow pieces of a few pixels, which would take too many dispatches.
  if (nest.im2col) {
    const ScratchBound most = scratchBound(nest, algorithm_.slices.value_or(kMaxSlices));
    piece = pieceExtents(nest, limits, smallestPiece_, most).value_or(piece);
  }
  return std::max(*uncut, bound(clampedExtents(nest, piece)));
}

}  // namespace wgemm

// Cuts a loop nest into pieces whose operands each fit one binding, and lie in one buffer.
#pragma once

#include <functional>
#include <optional>

#include "device/target.h"
#include "problem/loop_nest.h"

namespace wgemm {

inline constexpr std::int64_t kNeverCut = kSaturated;

/// Bounds the temporaries of a piece with the given extents. An empty function means none.
using ScratchBound = std::function<std::int64_t(const Shape& extents)>;

/// Returns the work on one of the buffers of an operand that has several, where its rows begin
/// `byteOffset` into that buffer; or the whole nest if it has no such operand. What is known of the
/// result holds for every part, and the first is the largest. The functions below take such a nest.
LoopNest partOf(const LoopNest& whole, std::size_t part = 0, std::int64_t byteOffset = 0);

/// Returns the extents of the pieces, or nothing if no cuts are enough. An axis that is cut gets a
/// power of two, no less than in `smallest`. Temporaries must fit a binding and `scratchBytes`.
std::optional<Shape> pieceExtents(const LoopNest& nest, const Limits& limits, const Shape& smallest,
                                  const ScratchBound& bound,
                                  std::int64_t scratchBytes = kSaturated);

/// Returns the finest cut that any size of a problem needs, which its `largest` decides. It has
/// kNeverCut for the axes that stay whole.
std::optional<Shape> smallestPiece(const LoopNest& largest, const Limits& limits,
                                   const ScratchBound& bound = {});

/// Returns the nest's extents, each held between 1 and that in `most`.
Shape clampedExtents(const LoopNest& nest, const Shape& most);

/// Forgets whatever is known of the nest but does not hold for each of its pieces, so that one
/// shader serves them all.
void allowCuts(LoopNest& nest, const Limits& limits, const Shape& smallest);

/// Returns the pieces that share the outputs at `start`. The nest must allow such cuts.
std::vector<LoopNest> piecesAlongK(LoopNest nest, Shape start, const Shape& extents);

/// Moves `start` to the next piece of the outputs, and returns false after the last.
bool nextOutputs(const LoopNest& nest, const Shape& extents, Shape& start);

}  // namespace wgemm

// A pass is one shader run over one loop nest. A problem takes a list of them, which hand their
// results on through named temporaries in the scratch buffer.
#pragma once

#include <string_view>
#include <vector>

#include "device/target.h"
#include "problem/mapping.h"

namespace wgemm {

class Kernel;

inline constexpr std::int64_t kTemporaryAlignment = 128;  ///< In bytes: a cache line.

struct Pass {
  enum class When : std::uint8_t {
    eachPiece,
    once,  ///< It prepares for all pieces, so it comes first in the list and is never cut.
    /// It runs in place of the pass before it, if that one's operands are too far apart to bind.
    fallback,
  };

  const Kernel* kernel = nullptr;
  /// Passes of one kernel with one label share a shader. The chosen kernel's name is put before the
  /// labels of its own passes.
  std::string_view label;
  LoopNest nest;
  When when = When::eachPiece;
};
using Passes = std::vector<Pass>;

/// A piece is the block of outputs that one list of passes computes. When shaders are written, it
/// is the whole problem at its largest, and only what holds for every piece is known of its sizes.
struct Piece {
  /// In the kernel's mapping. There are several if k is cut too, which only split-K allows.
  std::vector<LoopNest> alongK;
  Size slices = 0;  ///< Each of those is to be split into at most this many; 0 means no split-K.
  int step = 1;     ///< The `Geometry::k` of the kernel, which slices must be multiples of.
  const MappedNests* whole = nullptr;
};

/// Returns how many storage buffers a pass may bind. Every device offers WebGPU's default.
inline std::int64_t mostBindings(const Limits& limits) {
  return std::max(limits.maxStorageBuffersPerShaderStage, Limits{}.maxStorageBuffersPerShaderStage);
}

/// Whether an input may be in the output's buffer and still too far from it to share a binding.
inline bool mayLieApart(const LoopNest& nest, const Limits& limits) {
  return limits.maxBufferSize > bindingLimit(limits) && nest.isOutputBindingShared();
}

}  // namespace wgemm

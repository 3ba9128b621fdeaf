// One way to run a problem at any of its sizes: an algorithm, how finely its work may be cut, and a
// shader for each of its passes.
#pragma once

#include "plan/pieces.h"
#include "plan/ranking.h"
#include "plan/shader_set.h"
#include "plan/stage_builder.h"
#include "plan/temporaries.h"

namespace wgemm {

/// The part of the scratch buffer that a stage may use.
struct Scratch {
  std::int64_t offset = 0;
  std::int64_t bytes = kSaturated;
};

class Schedule {
 public:
  /// The result is empty if the work cannot be cut to fit the device's bindings. `slices` suits the
  /// largest size, and is compiled in if the problem has no other. No WGSL is written yet.
  static std::optional<Schedule> create(const Algorithm& algorithm, int slices,
                                        const MappedNests& largest, const Target& target);

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }
  [[nodiscard]] const Kernel& kernel() const { return *algorithm_.candidate->kernel; }
  /// Whether a bind may take fewer slices than it would like, to fit the scratch. Those that the
  /// caller forced or that are compiled in must stay, but a tuned number suits only some sizes.
  [[nodiscard]] bool mayTakeFewerSlices() const {
    return algorithm_.split &&
           (!algorithm_.slices || (!sizesFixed_ && algorithm_.candidate->tunedFor));
  }
  [[nodiscard]] int fewestSlices() const {
    return mayTakeFewerSlices() ? 1 : algorithm_.slices.value_or(0);
  }

  /// Adds a key for each shader that `writeShaders` would write.
  void addShaderKeys(std::set<ShaderSet::Key>& keys) const;
  /// Call this once, before `addDispatches`. It writes nothing and returns false if `shaders` has
  /// no room for them all.
  bool writeShaders(const Target& target, ShaderSet& shaders);

  /// Cuts the work into pieces whose temporaries fit `scratch`, and adds the passes of each.
  /// Returns false if the operands cannot be brought within their bindings; `builder` is then of no
  /// use.
  [[nodiscard]] bool addDispatches(const MappedNests& actual, int slices, Scratch scratch,
                                   const Target& target, StageBuilder& builder) const;

  /// Returns the scratch with which it can run every size up to `largest`, in small pieces and the
  /// fewest slices. The result is empty if it cannot run them all.
  [[nodiscard]] std::optional<std::int64_t> leastScratch(const MappedNests& largest,
                                                         const Target& target) const;
  /// Returns the scratch of its temporaries other than split-K's partial sums, at the largest size.
  [[nodiscard]] std::int64_t scratchBesideSums(const MappedNests& largest) const;

 private:
  /// What stays the same for a pass at every size.
  struct CompiledPass {
    const Kernel* kernel;
    std::string_view label;
    std::size_t shader;
    Geometry geometry;
  };

  [[nodiscard]] Passes passesOf(std::vector<LoopNest> alongK, int slices, const MappedNests& whole,
                                const Target& target) const;
  [[nodiscard]] ScratchBound scratchBound(const LoopNest& nest, int slices) const;
  [[nodiscard]] bool addPieces(LoopNest nest, const MappedNests& actual, int slices,
                               Scratch scratch, const Target& target, StageBuilder& builder) const;
  [[nodiscard]] bool addPasses(Passes passes, StageBuilder& builder) const;

  Algorithm algorithm_;
  Shape smallestPiece_;
  bool sizesFixed_ = false;
  std::vector<Temporary> largestTemporaries_;
  Passes uncompiled_;
  std::vector<CompiledPass> compiled_;
};

}  // namespace wgemm

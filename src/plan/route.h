// One way to run a problem: a kernel, which writes either the output or partial sums, and the
// shaders that this takes.
#pragma once

#include "plan/copies.h"
#include "plan/pieces.h"
#include "plan/ranking.h"
#include "plan/shader_set.h"
#include "plan/stage_builder.h"

namespace wgemm {

/// The part of the scratch buffer that a stage may use.
struct Scratch {
  std::int64_t offset = 0;
  std::int64_t bytes = kSaturated;
};

class Route {
 public:
  /// Writes the shaders that serve every size up to that of `forms`. Empty if that cannot be cut to
  /// fit. `slices` suits that largest size, and is compiled in if there is no other.
  static std::optional<Route> create(const Algorithm& algorithm, int slices, const Forms& forms,
                                     const Target& target, ShaderSet& shaders);

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }
  [[nodiscard]] bool hasFixedSlices() const { return algorithm_.slices.has_value(); }
  [[nodiscard]] Form form() const { return algorithm_.candidate->kernel->form(); }

  /// Adds the dispatches for `product`, at its actual sizes and offsets, in pieces whose partial
  /// sums fit `scratch`. False if this route cannot bring its operands within their bindings, and
  /// `builder` is then to be dropped. `plain` is needed only by a route that makes copies.
  [[nodiscard]] bool layOut(Product product, const Product* plain, int slices, Scratch scratch,
                            const Target& target, StageBuilder& builder) const;

  /// The scratch with which it can run every size up to that of `forms`, in its smallest pieces
  /// and fewest slices. Empty if it cannot run them all.
  [[nodiscard]] std::optional<std::int64_t> leastScratch(const Forms& forms,
                                                         const Limits& limits) const;

 private:
  [[nodiscard]] Size sliceCount(int slices) const {
    return sizesFixed_ ? Size(slices) : Size::varying(slices);
  }
  [[nodiscard]] bool layOutSplit(const Product& product, Shape start, const Shape& extents,
                                 int slices, std::int64_t scratchOffset, const Target& target,
                                 StageBuilder& builder) const;

  Algorithm algorithm_;
  Copies copies_;
  Shape floor_;
  bool sizesFixed_ = false;
  std::size_t multiply_ = 0, combine_ = 0;
  /// The shaders of `finishInPlace` and `storeFinished`.
  std::optional<std::pair<std::size_t, std::size_t>> inTwoSteps_;
};

/// Whether some operands may be too far apart, in the output's buffer, for one binding.
bool mayLieApart(const Product& product, const Limits& limits, std::span<const Slot> roles);

}  // namespace wgemm

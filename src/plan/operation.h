// What an operation gives the planner. All else in this folder serves every operation alike.
#pragma once

#include "kernels/kernel.h"
#include "problem/resolver.h"

namespace wgemm {

/// Where `pack` puts each element of a constant b, and how. After that copy, which every kernel can
/// read, come sections with what only one family wants of the weights.
struct Packing {
  /// A pass that reads the copy and writes one section.
  struct Step {
    std::shared_ptr<const Kernel> kernel;
    std::string_view label;
    LoopNest nest;
  };

  /// The needs of those passes. If they have failed, the weights are packed without sections.
  static constexpr std::string_view kSectionNeeds = "sections of packed weights";

  Sizes strides;           ///< For the axes of b's shape.
  std::int64_t bytes = 0;  ///< With the sections.
  /// Above 0, the copy is blocked, as `View::isBlocked` says, and this is the stride of its rows.
  std::int64_t blockedPitch = 0;
  std::shared_ptr<const Kernel> (*kernel)() = nullptr;
  /// Returns the nest in which that kernel reads b, from `byteOffset` on, and writes the output.
  LoopNest (*nest)(const StoredTensor& b, const Packing& packing,
                   std::int64_t byteOffset) = nullptr;
  std::vector<Step> (*sections)(const LoopNest& lowered) = nullptr;
};

struct Lowered {
  /// Returns the bytes that a bind must give in this slot.
  [[nodiscard]] std::int64_t bytes(Slot slot) const {
    return isPacked(slot) ? packing.value().bytes : stored[slot].bytes();
  }
  [[nodiscard]] bool isPacked(Slot slot) const { return slot == Slot::b && packing; }

  LoopNest nest;  ///< It still has the problem's own axes: see problem/mapping.h.
  Operands<StoredTensor> stored;
  std::optional<Packing> packing;
};

/// One problem, whose fields have been checked. It is immutable.
class Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  [[nodiscard]] virtual Declaration declaration() const = 0;
  [[nodiscard]] virtual std::span<const Family* const> families() const = 0;
  [[nodiscard]] virtual const Mapping& canonicalMapping() const = 0;
  /// Returns the `kind` of its tuning entries, which names everything but the sizes that affects
  /// which kernel is fastest. Stored tables must match it, so it can never change for a problem.
  [[nodiscard]] virtual std::string tuningKind(const LoopNest& canonical) const = 0;

  /// Counts the arithmetic of one run, by the field's convention.
  [[nodiscard]] virtual double flops(const LoopNest& lowered) const {
    double count = 2;
    for (const Size& extent : lowered.extents) count *= static_cast<double>(extent.value);
    return count;
  }

  /// `cap` bounds the sizes that `Missing::takeLargest` takes.
  [[nodiscard]] Lowered lower(const Operands<Placement>& placements = {},
                              Missing missing = Missing::takeLargest,
                              std::int64_t cap = kSaturated) const {
    Resolver resolver(declaration(), placements, missing, cap);
    Lowered lowered;
    buildNest(resolver, lowered);
    resolver.finishLength(lowered.nest);
    lowered.stored = std::move(resolver.stored);
    finishNest(lowered);
    return lowered;
  }
  [[nodiscard]] MappedNests map(LoopNest lowered) const {
    return {std::move(lowered), canonicalMapping()};
  }

 private:
  /// Settles every size with `resolver`, and sets the nest and any packing. It chooses no kernel.
  virtual void buildNest(Resolver& resolver, Lowered& lowered) const = 0;
  /// Does what depends on the nest's length.
  virtual void finishNest(Lowered& /*lowered*/) const {}
};

}  // namespace wgemm

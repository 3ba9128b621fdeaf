// Joins what a problem declares with what a bind gives, into the sizes and strides of each operand.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>

#include "problem/declaration.h"
#include "problem/footprint.h"
#include "wgemm/plan.h"

namespace wgemm {

/// An operand as it lies in its buffer.
struct StoredTensor {
  /// Counts from the first element to the end of the last.
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] bool isFixed() const {
    return std::ranges::all_of(shape, &Size::fixed) && std::ranges::all_of(strides, &Size::fixed);
  }
  /// Returns the bytes of the whole tensor that each of its buffers holds, if it has `partRows`.
  [[nodiscard]] std::vector<ByteRange> parts() const;

  bool present = false;
  DType dtype = DType::f32;
  Sizes shape;
  Sizes strides;
  std::int64_t alignment = 256;
  bool sharesOutputBuffer = false;
  std::int64_t partRows = 0;  ///< Above 0, it has a buffer for each run of so many along axis 0.
};

/// Says what to do about a varying size that no placement gives.
enum class Missing : std::uint8_t { refuse, takeLargest };

class Resolver {
 public:
  /// One axis of an input. It has no position if the input lacks it, or broadcasts along it.
  struct Axis {
    Slot slot = Slot::a;
    std::optional<std::size_t> position{};
  };

  /// With `takeLargest`, no size or stride is taken above `cap`, unless its least multiple is.
  Resolver(const Declaration& declaration, const Operands<Placement>& placements, Missing missing,
           std::int64_t cap);

  [[nodiscard]] bool has(Slot slot) const { return declared_[slot] != nullptr; }
  [[nodiscard]] const Tensor& declared(Slot slot) const { return *declared_[slot]; }
  [[nodiscard]] std::size_t rank(Slot slot) const { return declared(slot).shape.size(); }
  /// Returns text for messages, such as "b.shape is [3, upTo(8)]".
  [[nodiscard]] std::string describe(Slot slot) const;

  /// Returns the axis that NumPy's broadcasting lines up with the `fromEnd`-th from the end.
  [[nodiscard]] Axis broadcastAxis(Slot slot, std::size_t fromEnd) const;

  /// Returns the size that these axes must share, or 1 if there are none. Errors call it `what`.
  Size unify(std::string_view what, std::initializer_list<Axis> axes);
  /// Holds an axis to a size that follows from others.
  void require(std::string_view what, Axis axis, const Size& size);
  /// Makes a new unknown, for a size that is computed from varying ones.
  Size derived(std::int64_t value);

  /// Says which loop of the nest runs over an axis that may be a `lengthUpTo`.
  void assignLoop(Axis axis, std::size_t loop);
  [[nodiscard]] bool hasLengthOn(std::size_t loop) const { return lengthLoop_ == loop; }
  /// Gives the finished nest its length, if the problem has one.
  void finishLength(LoopNest& nest);

  /// Settles the output and all strides. Call it once every axis has its size.
  void finish(Sizes outShape);

  /// Returns the operand with the given strides on the loop nest's axes.
  [[nodiscard]] View view(Slot slot, Sizes strides) const;
  /// Returns 0 if the tensor lacks the axis.
  [[nodiscard]] Size stride(Axis axis) const;

  Operands<StoredTensor> stored;

 private:
  [[nodiscard]] std::optional<std::int64_t> given(Axis axis) const;
  [[nodiscard]] std::int64_t largest(const Dim& dim) const;
  void resolveStrides(Slot slot, const std::vector<Dim>& declared);

  Operands<const Tensor*> declared_;
  const Output* output_ = nullptr;
  DType outDType_;
  const Operands<Placement>* placements_;
  Missing missing_;
  std::int64_t cap_;
  std::uint64_t nextSymbol_ = 1;
  int unassignedLengths_ = 0;
  std::optional<std::size_t> lengthLoop_;
  std::int64_t lengthMultiple_ = 1;
};

}  // namespace wgemm

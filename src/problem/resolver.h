// Joins what a problem declares with what a bind gives, into the sizes and strides of each operand.
#pragma once

#include <initializer_list>
#include <string>

#include "problem/product.h"
#include "wgemm/plan.h"

namespace wgemm {

inline constexpr std::size_t kMaxRank = 32;
inline constexpr std::int64_t kMaxExtent = (std::int64_t{1} << 31) - 1;
inline constexpr std::int64_t kMaxStride = std::int64_t{1} << 40;

/// An operand as it lies in its buffer.
struct StoredTensor {
  /// From the first element to the end of the last.
  [[nodiscard]] std::int64_t bytes() const;

  bool present = false;
  DType dtype = DType::f32;
  Sizes shape;
  Sizes strides;
  std::int64_t alignment = 256;
  bool sharesOutputBuffer = false;
};

/// What to do about a varying size that no placement gives.
enum class Missing : std::uint8_t { refuse, takeLargest };

class Resolver {
 public:
  /// One axis of an input, or nothing.
  struct Axis {
    Slot slot = Slot::a;
    std::optional<std::size_t> position{};
  };

  /// With `takeLargest`, no size or stride is taken above `cap`, unless its least multiple is.
  Resolver(const Problem& problem, const Operands<Placement>& placements, Missing missing,
           std::int64_t cap);

  [[nodiscard]] bool has(Slot slot) const { return declared_[slot] != nullptr; }
  [[nodiscard]] const Tensor& declared(Slot slot) const { return *declared_[slot]; }
  [[nodiscard]] std::size_t rank(Slot slot) const { return declared(slot).shape.size(); }
  /// As in "b.shape is [3, upTo(8)]", for messages.
  [[nodiscard]] std::string describe(Slot slot) const;

  /// The operand's axis that lines up with the last `fromEnd`-th of a shape that it broadcasts to.
  [[nodiscard]] Axis broadcastAxis(Slot slot, std::size_t fromEnd) const;
  /// The bias's one axis that may be longer than 1.
  [[nodiscard]] Axis biasAxis() const;

  /// The one size that these axes must all have; 1 if there is none. `what` names it in errors.
  Size unify(std::string_view what, std::initializer_list<Axis> axes);
  /// Holds an axis to a size that follows from others.
  void require(std::string_view what, Axis axis, const Size& size);
  /// A size that is computed from varying ones.
  Size derived(std::int64_t value);

  /// Call once every axis is settled.
  void finish(Sizes outShape);

  /// The operand with the given strides on the product's axes.
  [[nodiscard]] View view(Slot slot, Sizes strides) const;
  /// The stride of an axis; 0 if it is nothing.
  [[nodiscard]] Size stride(Axis axis) const;

  Operands<StoredTensor> stored;

 private:
  [[nodiscard]] std::optional<std::int64_t> given(Axis axis) const;
  [[nodiscard]] std::int64_t largest(const Dim& dim) const;
  void resolveStrides(Slot slot, const std::vector<Dim>& declared);

  Operands<const Tensor*> declared_;
  const Output* output_ = nullptr;
  const Operands<Placement>* placements_;
  Missing missing_;
  std::int64_t cap_;
  std::uint64_t nextSymbol_ = 1;
};

}  // namespace wgemm

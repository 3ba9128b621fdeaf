// What the planner knows of any operation: loops over batch axes, m, n and k, of which k is
// reduced, and operands with a stride on each loop. What the loops compute is up to the kernel.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "problem/im2col.h"

namespace wgemm {

/// An operation's own settings, such as a product's epilogue. Its kernels know the derived type.
class Attributes {
 public:
  using Visit = std::function<void(std::string_view name, std::span<const Size> words)>;

  Attributes() = default;
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;
  virtual ~Attributes() = default;

  /// Visits the numbers that shaders read: see kernels/parameters.h.
  virtual void forEachParameter(const Visit& visit) const = 0;
};

/// A position in the whole problem that shaders need, such as a query's for a causal mask. The
/// loops of each piece count from 0, so cuts advance its offset as they do a view's.
struct Coordinate : Index {
  std::string_view name;
};

/// A function that the loader applies to each element of an operand.
struct InputActivation {
  Operand operand;
  Activation activation = Activation::none;
  std::array<Size, 2> arguments{};  ///< The bits of its slope, or of its bounds.
};

class LoopNest {
 public:
  [[nodiscard]] std::size_t batchRank() const { return extents.size() - 3; }
  [[nodiscard]] std::size_t mAxis() const { return extents.size() - 3; }
  [[nodiscard]] std::size_t nAxis() const { return extents.size() - 2; }
  [[nodiscard]] std::size_t kAxis() const { return extents.size() - 1; }
  [[nodiscard]] const Size& m() const { return extents[mAxis()]; }
  [[nodiscard]] const Size& n() const { return extents[nAxis()]; }
  [[nodiscard]] const Size& k() const { return extents[kAxis()]; }
  [[nodiscard]] Size batch() const;
  [[nodiscard]] bool isFixed() const { return std::ranges::all_of(extents, &Size::fixed); }
  /// Returns the axis other than k of an operand that is a matrix with k.
  [[nodiscard]] std::size_t outerAxis(Operand operand) const {
    return operand.axes == Operand::Axes::mk ? mAxis() : nAxis();
  }

  /// Returns how many steps along the axis it takes for the view to advance by its stride.
  [[nodiscard]] std::int64_t stepsPerStride(const View& view, std::size_t axis) const {
    if (axis == kAxis()) return view.kBlock;
    return axis == nAxis() && view.pairStride ? 2 : 1;
  }

  /// Counts the elements from the view's first step along the axis to this one. In a blocked view,
  /// distances add up only within pieces whose length is a power of two, as every cut's is.
  [[nodiscard]] std::int64_t distance(const View& view, std::size_t axis, std::int64_t step) const;

  /// The operands that are present, in the order of their indices.
  [[nodiscard]] std::span<const Operand> operands() const {
    return {operands_.data(), views_.size()};
  }
  [[nodiscard]] bool has(Operand operand) const { return places_[operand.index] != 0; }
  const View& operator[](Operand operand) const { return views_.at(placeOf(operand)); }
  View& operator[](Operand operand) { return views_.at(placeOf(operand)); }
  /// Adding or erasing an operand moves the views of the others.
  void set(Operand operand, View view);
  void erase(Operand operand);

  [[nodiscard]] bool isImage(Operand operand) const { return im2col && im2col->operand == operand; }
  /// Returns null unless the nest is a transposed convolution.
  [[nodiscard]] const Phases* phases() const {
    return im2col && im2col->phases ? &*im2col->phases : nullptr;
  }
  [[nodiscard]] bool isPhaseFilter(Operand operand) const {
    return phases() != nullptr && phases()->filter == operand;
  }
  /// Whether the operand's addresses depend on the pixel, beside its own strides.
  [[nodiscard]] bool followsPixels(Operand operand) const {
    return isImage(operand) || (*this)[operand].pixelPitches;
  }
  [[nodiscard]] bool isActivated(Operand operand) const {
    return inputActivation && inputActivation->operand == operand;
  }
  [[nodiscard]] bool isQuantized(Operand operand) const {
    return (*this)[operand].format->isQuantized();
  }
  /// Returns how many codes of a quantized operand share a step.
  [[nodiscard]] std::int64_t scaleBlock(Operand operand) const;
  /// Whether f16 holds the input's values exactly, or the caller allows it to round them.
  [[nodiscard]] bool fitsF16(Operand operand) const;
  /// A dispatch cannot bind one buffer both to read and to write, so an input that lies in the
  /// buffer that is being written is read through the output's binding.
  [[nodiscard]] bool sharesOutputBinding(Operand operand) const {
    const View& view = (*this)[operand];
    return (*this)[kOut].isTemporary() ? view.isTemporary() && operand != kOut
                                       : view.sharesOutputBuffer;
  }
  [[nodiscard]] bool isOutputBindingShared() const;
  [[nodiscard]] std::int64_t storageBindings() const {
    return std::ranges::count_if(operands(), [&](Operand it) { return !sharesOutputBinding(it); });
  }

  /// Visits the indices that are no views.
  template <class Visit>
  void forEachCoordinate(const Visit& visit) {
    for (Coordinate& coordinate : coordinates) visit(coordinate);
    if (im2col) {
      visit(im2col->pixel);
      visit(im2col->tap);
      if (im2col->phases) visit(im2col->phases->phase);
    }
  }
  template <class Visit>
  void forEachIndex(const Visit& visit) {
    for (View& view : views_) visit(view);
    forEachCoordinate(visit);
  }

  Sizes extents;  ///< At least one batch axis, then m, n and k.
  /// Under split-K, each of `slices` ranges of length `sliceK` has outputs of its own, and the
  /// output's stride along k leads from those of one slice to those of the next.
  Size slices = 1;
  std::optional<Size> sliceK;
  std::optional<Im2col> im2col;
  std::optional<InputActivation> inputActivation;
  std::vector<Coordinate> coordinates;
  std::int64_t lengthMultiple = 1;  ///< The value of `kLength` is rounded down to a multiple of it.
  std::shared_ptr<const Attributes> attributes;  ///< It may be null.
  Precision precision;

 private:
  [[nodiscard]] std::size_t placeOf(Operand operand) const { return places_[operand.index] - 1U; }

  // Each bind copies a nest several times, so absent operands take no room among the views.
  std::vector<View> views_;
  std::array<Operand, kMaxOperands> operands_;
  /// Maps `Operand::index` to the position in those two, plus one. 0 means that it is absent.
  std::array<std::uint8_t, kMaxOperands> places_{};
};

void swapAxes(LoopNest& nest, std::size_t first, std::size_t second);
/// A stride along a single element means nothing, and must not spoil what is known of alignment.
void clearUnitStrides(LoopNest& nest);

/// The sizes that decide a kernel's workgroups and cost, with all batch axes multiplied together.
struct ProblemShape {
  bool operator==(const ProblemShape&) const = default;

  std::int64_t batch = 1, m = 1, n = 1, k = 1;
};
ProblemShape shapeOf(const LoopNest& nest);
/// Takes the smaller of each size.
ProblemShape clampedTo(const ProblemShape& shape, const ProblemShape& most);

}  // namespace wgemm

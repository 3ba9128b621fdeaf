// The tensors that a problem declares, and the checks on them that need no actual sizes.
#pragma once

#include <algorithm>
#include <string>

#include "wgemm/problem.h"

namespace wgemm {

inline constexpr std::size_t kMaxRank = 32;
inline constexpr std::int64_t kMaxExtent = (std::int64_t{1} << 31) - 1;
inline constexpr std::int64_t kMaxStride = std::int64_t{1} << 40;

/// The slots in which callers give tensors, for any operation.
inline constexpr std::array kTensorSlots{Slot::a,
                                         Slot::b,
                                         Slot::scales,
                                         Slot::zeroPoints,
                                         Slot::bias,
                                         Slot::addend,
                                         Slot::q,
                                         Slot::k,
                                         Slot::v,
                                         Slot::mask,
                                         Slot::sinks,
                                         Slot::kvLengths,
                                         Slot::aZeroPoint,
                                         Slot::bZeroPoint,
                                         Slot::aScale,
                                         Slot::bScale,
                                         Slot::channelScale,
                                         Slot::slopes,
                                         Slot::multiplier,
                                         Slot::residual,
                                         Slot::out};

consteval auto tensorSlotsAnd(Slot last) {
  std::array<Slot, kTensorSlots.size() + 1> slots{};
  *std::ranges::copy(kTensorSlots, slots.begin()).out = last;
  return slots;
}
/// All that callers give, but for the scratch.
inline constexpr std::array kDataSlots = tensorSlotsAnd(Slot::length);
/// All that can be given where there are no buffers, as sizes or as host data.
inline constexpr std::array kHostSlots = tensorSlotsAnd(Slot::scratch);

/// It points into the problem.
struct Declaration {
  [[nodiscard]] DType outDType() const;

  Operands<const Tensor*> inputs;  ///< Null for those that the problem lacks.
  const Output* output = nullptr;
};

inline const Tensor* pointerTo(const std::optional<Tensor>& tensor) {
  return tensor ? &*tensor : nullptr;
}

std::string toString(const std::vector<Dim>& dims);

/// Throws unless it is f32, f16 or bf16. `otherwise` ends the message.
void checkFloat(Slot slot, DType dtype, std::string_view otherwise = {});

/// These throw unless the sizes, the strides and the alignment are each valid by themselves.
void checkLayout(Slot slot, const Tensor& input);
void checkLayout(const Output& output, DType dtype);

}  // namespace wgemm

// The tensors that a problem declares, and the checks on them that need no actual sizes.
#pragma once

#include <string>

#include "wgemm/problem.h"

namespace wgemm {

inline constexpr std::size_t kMaxRank = 32;
inline constexpr std::int64_t kMaxExtent = (std::int64_t{1} << 31) - 1;
inline constexpr std::int64_t kMaxStride = std::int64_t{1} << 40;

/// The slots in which callers give tensors, for any operation.
inline constexpr std::array kTensorSlots{Slot::a,    Slot::b,      Slot::scales, Slot::zeroPoints,
                                         Slot::bias, Slot::addend, Slot::out};

/// Those, and the length: all that callers give, but for the scratch.
inline constexpr std::array kDataSlots{Slot::a,    Slot::b,      Slot::scales, Slot::zeroPoints,
                                       Slot::bias, Slot::addend, Slot::out,    Slot::length};

/// It points into the problem.
struct Declaration {
  Operands<const Tensor*> inputs;  ///< Null for those that the problem lacks.
  const Output* output = nullptr;
};

std::string toString(const std::vector<Dim>& dims);

/// These throw unless the sizes, the strides and the alignment are each valid by themselves.
void checkLayout(Slot slot, const Tensor& input);
void checkLayout(const Output& output, DType dtype);

}  // namespace wgemm

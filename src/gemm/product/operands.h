// The operands of a product, which matrix multiplications and convolutions are both lowered to:
//
//   out[batch, m, n] = epilogue(sum over k of a[batch, m, k] * b[batch, k, n])
#pragma once

#include "problem/operand.h"

namespace wgemm {

// clang-format off
inline constexpr Operand kA         {"a",      0, Slot::a,          Operand::Axes::mk};
inline constexpr Operand kB         {"b",      1, Slot::b,          Operand::Axes::kn};
inline constexpr Operand kScales    {"scales", 2, Slot::scales,     Operand::Axes::mnk};
inline constexpr Operand kZeroPoints{"zeros",  3, Slot::zeroPoints, Operand::Axes::mnk};
inline constexpr Operand kBias      {"bias",   4, Slot::bias,       Operand::Axes::mn};
inline constexpr Operand kAddend    {"addend", 5, Slot::addend,     Operand::Axes::mn, true};
// clang-format on

}  // namespace wgemm

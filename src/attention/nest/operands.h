// Attention as a loop nest: queries along m, V's head size along n, and keys along k. The head size
// of Q and K is no loop of the nest, and is never cut.
#pragma once

#include "problem/operand.h"

namespace wgemm {

// Q and K are the a and b of the product that gives the scores, so that its loaders serve them.
// clang-format off
inline constexpr Operand kQuery    {"a",       0, Slot::q,         Operand::Axes::mn};
inline constexpr Operand kKey      {"b",       1, Slot::k,         Operand::Axes::mnk};
inline constexpr Operand kValue    {"v",       2, Slot::v,         Operand::Axes::kn};
inline constexpr Operand kMask     {"mask",    3, Slot::mask,      Operand::Axes::mk};
inline constexpr Operand kSinks    {"sinks",   4, Slot::sinks,     Operand::Axes::mn};
inline constexpr Operand kKvLengths{"lengths", 5, Slot::kvLengths, Operand::Axes::mn};
// clang-format on

/// The batch axes as lowered are the batch, the KV heads, and this one: the query heads of a group.
inline constexpr std::size_t kHeadInGroupAxis = 2;

}  // namespace wgemm

// The operands of a product, which matrix multiplications and convolutions are both lowered to:
//
//   out[batch, m, n] = epilogue(sum over k of a[batch, m, k] * b[batch, k, n])
#pragma once

#include "problem/loop_nest.h"

namespace wgemm {

// clang-format off
inline constexpr Operand kA           {"a",           0, Slot::a,            Operand::Axes::mk};
inline constexpr Operand kB           {"b",           1, Slot::b,            Operand::Axes::kn};
inline constexpr Operand kScales      {"scales",      2, Slot::scales,       Operand::Axes::mnk};
inline constexpr Operand kZeroPoints  {"zeros",       3, Slot::zeroPoints,   Operand::Axes::mnk};
inline constexpr Operand kBias        {"bias",        4, Slot::bias,         Operand::Axes::mn};
inline constexpr Operand kAddend      {"addend",      5, Slot::addend,       Operand::Axes::mn, true};
inline constexpr Operand kAZero       {"a_zero",      6, Slot::aZeroPoint,   Operand::Axes::mn};
inline constexpr Operand kBZero       {"b_zero",      7, Slot::bZeroPoint,   Operand::Axes::mn};
inline constexpr Operand kAScale      {"a_factor",    8, Slot::aScale,       Operand::Axes::mn};
inline constexpr Operand kBScale      {"b_factor",    9, Slot::bScale,       Operand::Axes::mn};
inline constexpr Operand kChannelScale{"gain",       10, Slot::channelScale, Operand::Axes::mn};
inline constexpr Operand kSlopes      {"slopes",     11, Slot::slopes,       Operand::Axes::mn};
inline constexpr Operand kMultiplier  {"multiplier", 12, Slot::multiplier,   Operand::Axes::mn, true};
inline constexpr Operand kResidual    {"residual",   13, Slot::residual,     Operand::Axes::mn, true};
inline constexpr Operand kAMaxima     {"a_max",      14, Slot::scratch,      Operand::Axes::mn};
inline constexpr Operand kBMaxima     {"b_max",      15, Slot::scratch,      Operand::Axes::mn};
inline constexpr Operand kBHalves     {"b_split",    16, Slot::b,            Operand::Axes::kn};
// clang-format on

/// Indexes `View::sections`.
enum Section : std::uint8_t { kMaximaSection, kHalvesSection, kWinogradSection };
/// In bytes. Any device can begin a binding there.
inline constexpr std::int64_t kSectionAlignment = 256;

/// Moves a view of a temporary of f32 into a section of the packed `weights`.
inline View inSection(View view, const View& weights, Section section) {
  view.temporary = {};
  view.buffer = Slot::b;
  view.offset = Size::varying(weights.sections[section] / 4, kSectionAlignment / 4);
  view.isPacked = true;
  return view;
}

/// The epilogue's operands with a value for each column or channel, and with one for each output.
inline constexpr std::array kChannelTerms{kBias, kChannelScale, kSlopes};
inline constexpr std::array kElementTerms{kAddend, kMultiplier, kResidual};

/// Whether it has the output's columns, which in a gated layer are half of the product's.
constexpr bool followsGate(Operand operand) {
  return operand == kOut || operand == kMultiplier || operand == kResidual;
}

/// Whether its sums are of i32. So are the partial sums that the second pass of split-K takes as a.
inline bool sumsIntegers(const LoopNest& product) {
  const Format* a = product[kA].format;
  return a == &formatOf(DType::i32) || (a->isByte() && product.has(kB));
}

/// Whether each pair of columns is a gate and its value, and gives one output.
inline bool isGated(const LoopNest& product) {
  return product.has(kOut) && product[kOut].pairStride;
}

}  // namespace wgemm

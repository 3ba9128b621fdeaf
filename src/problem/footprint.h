// Works out which memory a loop nest touches, so that each binding covers that and no more.
#pragma once

#include "problem/loop_nest.h"

namespace wgemm {

/// Bytes of a buffer, from `begin` up to but not including `end`.
struct ByteRange {
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] std::int64_t size() const { return end - begin; }

  std::int64_t begin = 0, end = 0;
};

/// Returns all of an operand that the nest may access, in whole words.
ByteRange footprint(const LoopNest& nest, Operand operand);

/// Whether the footprint's size is known when the shader is written.
bool hasFixedFootprint(const LoopNest& nest, Operand operand);

/// Returns how many elements an operand advances over `length` steps along one axis, wherever they
/// begin. Over all axes these add up to a bound on the footprint of any piece.
std::int64_t reach(const LoopNest& nest, Operand operand, std::size_t axis, std::int64_t length);

/// Returns the part of that bound which no cut can shrink.
std::int64_t leastReach(const LoopNest& nest, Operand operand);

}  // namespace wgemm

// A loop whose length the GPU reads from a buffer.
//
// Everything is planned for the loop's largest extent. Shaders then take the lesser of that and the
// length, and workgroups that are left without outputs return at once. A coordinate marks the loop,
// so that mappings cannot merge it with another, and each piece knows how much of it went before.
#pragma once

#include "problem/loop_nest.h"

namespace wgemm {

/// `word` is where the length lies. It needs no strides.
void addLength(LoopNest& nest, std::size_t axis, std::int64_t multipleOf, View word);
void dropLength(LoopNest& nest);
/// Returns the loop that the length ends, if the nest has one.
std::optional<std::size_t> lengthAxis(const LoopNest& nest);

}  // namespace wgemm

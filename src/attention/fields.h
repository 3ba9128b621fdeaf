// The fields of an attention, and the checks on them that need no actual sizes.
#pragma once

#include "problem/declaration.h"

namespace wgemm {

inline constexpr std::int64_t kMaxHeadSize = 256;
/// Sequences and offsets stay within this, so that shaders can add and compare positions as i32.
inline constexpr std::int64_t kMaxPosition = std::int64_t{1} << 28;

Declaration declarationOf(const Attention& attention);

/// Whether what a query sees depends on where it stands.
bool usesPositions(const Attention& attention);

/// Throws unless each field is valid by itself, and the heads fit together.
void checkFields(const Attention& attention);

}  // namespace wgemm

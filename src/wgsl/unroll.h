// Drivers keep an array in registers only if every index is a constant, and do not reliably unroll
// the loops that would make it so. So a loop written
//
//   // @unroll
//   for (var i = 0u; i < COUNT; i++) {
//
// becomes COUNT blocks that each begin `const i = Nu;`. The source is valid WGSL either way.
// `// @unroll if CONDITION` does so only where that constant holds.
#pragma once

#include <string>
#include <string_view>

namespace wgemm {

inline constexpr std::size_t kMaxUnrolledBytes = 1 << 21;
inline constexpr int kMaxUnrollDepth = 8;

std::string unroll(std::string_view source);

/// The opposite, for the first marked loop with this variable: drops its mark, and adds `zero` to
/// its count. That is an expression which the driver cannot evaluate, so it cannot unroll either.
std::string hideLoopBound(std::string source, std::string_view variable, std::string_view zero);

}  // namespace wgemm

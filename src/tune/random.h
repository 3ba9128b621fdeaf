// Data to measure on. It must be random: a GPU draws less power on zeros, and so runs faster.
#pragma once

#include <cstddef>
#include <span>

#include "wgemm/problem.h"

namespace wgemm {

/// `fillRandomly` repeats itself after this many elements. A prime, so no tile lines up with it.
inline constexpr std::size_t kRandomPeriod = 100'003;

/// The same values on every call, which differ from slot to slot. `bytes` are whole elements.
void fillRandomly(std::span<std::byte> bytes, DType dtype, Slot slot);

}  // namespace wgemm

// Data to measure on. It must be random: a GPU draws less power on zeros, and so runs faster.
#pragma once

#include <cstddef>
#include <span>

#include "wgemm/problem.h"

namespace wgemm {

/// Returns the bytes after which `fillRandomly` repeats itself. They hold a prime number of
/// elements or blocks, so no tile lines up with them.
std::size_t randomPeriod(DType dtype, std::optional<BlockFormat> blocks = {});

/// The same values on every call, which differ from slot to slot. `bytes` are whole elements.
void fillRandomly(std::span<std::byte> bytes, DType dtype, Slot slot,
                  std::optional<BlockFormat> blocks = {});

}  // namespace wgemm

// Kernels to and from text such as "tiled:tile=64x64x16,block=4x4,split=2".
#pragma once

#include <optional>

#include "kernels/kernel.h"

namespace wgemm {

/// A family, and any of its settings.
struct KernelName {
  /// Overwrites the settings that are named.
  void applyTo(Kernel& kernel) const;
  /// Is the inverse of `parseKernelName`.
  [[nodiscard]] std::string text() const;

  std::string family;
  std::vector<std::pair<std::string, std::vector<int>>> settings;
  std::optional<int> slices;
};

/// Returns the family that `text` begins with, or all of them for empty text. Throws if it is none.
std::span<const Family* const> familiesNamed(std::span<const Family* const> families,
                                             std::string_view text);

/// Checks the syntax alone, since only an operation knows its families.
KernelName parseKernelName(std::string_view text);

/// Returns the name with all of its settings.
std::string nameOf(Kernel& kernel);

}  // namespace wgemm

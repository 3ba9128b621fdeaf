// Kernels to and from text such as "tiled:tile=64x64x16,block=4x4,split=2".
#pragma once

#include <optional>

#include "kernels/kernel.h"

namespace wgemm {

/// A family, and any of its settings.
struct KernelName {
  /// Overwrites the settings that are named.
  void applyTo(Kernel& kernel) const;
  /// What `parseKernelName` would read it from.
  [[nodiscard]] std::string text() const;

  const Family* family = nullptr;  ///< Null for empty text.
  std::vector<std::pair<std::string, std::vector<int>>> settings;
  std::optional<int> slices;
};

KernelName parseKernelName(std::string_view text);

/// With all of its settings.
std::string nameOf(Kernel& kernel);

}  // namespace wgemm

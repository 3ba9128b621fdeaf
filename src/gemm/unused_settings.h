// Settings that a problem accepts and then does not read. They get a warning and not an error,
// since the result is still the documented one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wgemm/problem.h"

namespace wgemm {

struct UnusedSetting {
  /// `spelling` is the name that the caller knows it by, if that is another.
  [[nodiscard]] std::string warning(std::string_view spelling = {}) const;

  std::string_view name;
  std::string reason;
  bool isDefault = false;  ///< Where nothing tells which fields were given, these are passed over.
};

/// The numbers that this epilogue does not read, whether or not the caller has set them.
std::vector<UnusedSetting> unusedSettings(const Epilogue& epilogue);

}  // namespace wgemm

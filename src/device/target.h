// The device that is planned for: what it offers, what its name tells, and what has failed on it.
#pragma once

#include <string_view>
#include <vector>

#include "device/profile.h"
#include "wgemm/plan.h"

namespace wgemm {

struct Target {
  explicit Target(DeviceCaps deviceCaps, std::vector<Failure> known = {},
                  const Calibration* calibration = nullptr);

  /// Returns null unless a shader with this `Shader::needs` has failed.
  [[nodiscard]] const Failure* failure(std::string_view needs) const;

  DeviceCaps caps;
  Profile profile;
  std::vector<Failure> failures;
};

/// Bindings are kept below 2 GiB, so that an index of 4-bit codes still fits 32 bits.
std::int64_t bindingLimit(const Limits& limits);
/// Bindings start on 16 bytes at least, so that wide words stay aligned.
std::int64_t bindingAlignment(const Limits& limits);
/// A range of this many bytes fits one binding, wherever it begins.
inline std::int64_t bindingRoom(const Limits& limits) {
  return bindingLimit(limits) - bindingAlignment(limits);
}

/// Throws unless a WebGPU device could have these capabilities.
void checkCaps(const DeviceCaps& caps);

/// Returns the words that follow "its shader" in a message.
inline std::string_view symptomOf(const Failure& failure) {
  return failure.wrongResult ? "gave a wrong result" : "did not compile";
}

}  // namespace wgemm

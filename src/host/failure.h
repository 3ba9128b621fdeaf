#pragma once

#include "support/fail.h"
#include "wgemm/host.h"

namespace wgemm {

/// For a verification that did not pass.
inline std::string describeFailure(const Verification& found) {
  return fmt::format("{} of {} outputs are past the error bound; output {} is {}, not {}",
                     found.failures, found.checked, found.worstIndex, found.worstValue,
                     found.worstReference);
}

}  // namespace wgemm

#include "device/platform.h"

namespace wgemm {

Profile onPlatform(Profile profile, const DeviceCaps& caps) {
  const bool isDawn = caps.implementation == "dawn";
  profile.zeroesFromOneThread = !isDawn && (caps.backend == "metal" || caps.backend == "d3d12");
  // Only Safari gives this as the description. It adds a volatile counter to every loop.
  if (caps.description == "apple") profile.unrollsK = true;
  // Browsers, which hide the description, bring DXC. Elsewhere, DXC would offer these features.
  const bool mayBeFxc =
      caps.backend == "d3d12" && !caps.description.empty() && !caps.subgroups && !caps.shaderF16;
  // FXC takes half a minute over an unrolled tile.
  if (mayBeFxc) profile.unrollsK = false;
  return profile;
}

}  // namespace wgemm

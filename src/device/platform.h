// Adapts a profile to the shader compiler. docs/platforms.md has the facts that this rests on.
#pragma once

#include "device/profile.h"

namespace wgemm {

Profile onPlatform(Profile profile, const DeviceCaps& caps);

}  // namespace wgemm

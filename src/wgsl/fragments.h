// The files of shaders/, embedded at build time.
#pragma once

#include <string_view>

namespace wgemm {

/// `name` is the path below shaders/, without ".wgsl".
std::string_view fragmentSource(std::string_view name);

}  // namespace wgemm

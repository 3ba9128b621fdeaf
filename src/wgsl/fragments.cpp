#include "wgsl/fragments.h"

#include <initializer_list>
#include <utility>

#include "support/fail.h"

namespace wgemm {

std::string_view fragmentSource(std::string_view name) {
  static const std::initializer_list<std::pair<std::string_view, std::string_view>> kFragments{
#include "fragments.inc"
  };
  for (const auto& [path, source] : kFragments) {
    if (path == name) return source;
  }
  fail(ErrorCode::internal, "there is no shaders/{}.wgsl", name);
}

}  // namespace wgemm

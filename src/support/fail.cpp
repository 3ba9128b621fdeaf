#include "support/fail.h"

namespace wgemm {

void Error::raise() const { throw *this; }

void failFormatted(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

}  // namespace wgemm

// Inside the library errors are thrown; `attempt` turns them into values at the public boundary.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <new>
#include <type_traits>

#include "wgemm/error.h"

namespace wgemm {

[[noreturn]] void failFormatted(ErrorCode code, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, const Args&... args) {
#if FMT_VERSION < 100000  // Debian 12 and Ubuntu 24.04 have fmt 9.
  failFormatted(code, format, fmt::make_format_args(args...));
#else
  failFormatted(code, format.get(), fmt::make_format_args(args...));
#endif
}

template <class... Args>
[[noreturn]] void failInvalid(fmt::format_string<Args...> format, const Args&... args) {
  fail<Args...>(ErrorCode::invalidArgument, format, args...);
}

template <class Body>
Result<std::invoke_result_t<Body>> attempt(const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorCode::outOfMemory, "the host is out of memory");
  }
}

}  // namespace wgemm

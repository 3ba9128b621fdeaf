// Errors, as exceptions and as values.
//
// Every call that can fail comes in two forms: `thing()` throws `Error`, and `tryThing()` returns
// the same error in a `Result`. No public header throws or catches, so code built with
// -fno-exceptions can include them all and use the second form.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace wgemm {

enum class ErrorCode : std::uint8_t {
  invalidArgument,  ///< The call contradicts itself or the problem that it belongs to.
  notApplicable,    ///< The forced kernel cannot run this problem on this device.
  limitExceeded,    ///< The problem is too large for the device; the message names the limit.
  compileFailed,    ///< No kernel that applies would compile.
  outOfMemory,
  deviceLost,
  noAdapter,
  internal,  ///< WebGPU refused something that wgemm believed valid. Please report it.
  cancelled,
};
inline constexpr std::array<std::string_view, 9> kErrorCodeNames{
    "invalid-argument", "not-applicable", "limit-exceeded", "compile-failed", "out-of-memory",
    "device-lost",      "no-adapter",     "internal",       "cancelled"};

class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const { return code_; }

  /// Throws this error from inside the library, which is always built with exceptions.
  [[noreturn]] void raise() const;

 private:
  ErrorCode code_;
};

/// A value, or the error that prevented it.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }

  /// Only for a result that tests false.
  [[nodiscard]] const Error& error() const { return *std::get_if<Error>(&state_); }

  /// Throws the error if there is one.
  T& value() & {
    if (!*this) error().raise();
    return *std::get_if<T>(&state_);
  }
  [[nodiscard]] const T& value() const& {
    if (!*this) error().raise();
    return *std::get_if<T>(&state_);
  }
  T value() && { return std::move(value()); }

 private:
  std::variant<T, Error> state_;
};

}  // namespace wgemm

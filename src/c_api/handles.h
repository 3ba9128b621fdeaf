// What the C API's handles point at, and the boundary that no exception crosses.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "support/fail.h"
#include "wgemm/runtime.h"
#include "wgemm/wgemm_c.h"

namespace wgemm::c {

/// Other languages pass every handle as an untyped pointer, so each begins with its kind.
enum class Kind : std::uint32_t {
  context = 0x77676D00,
  pendingOp,
  op,
  packedWeights,
  boundOp,
  hostResult,
  error,
};

template <Kind Own, class Value>
struct Handle {
  static constexpr Kind kKind = Own;

  explicit Handle(Value held) : value(std::move(held)) {}

  const Kind kind = Own;
  std::atomic<std::size_t> references = 1;
  const Value value;
};

template <class Impl>
const auto& valueOf(const Impl* handle, std::string_view name) {
  if (handle == nullptr) failInvalid("{} is null; expected a {}", name, Impl::kName);
  if (handle->kind != Impl::kKind) failInvalid("{} is not a {}", name, Impl::kName);
  return handle->value;
}

template <class Impl>
bool isOfItsKind(const Impl* handle) {
  return handle != nullptr && handle->kind == Impl::kKind;
}

/// Checks the place for a result, and empties it in case the call fails.
template <class T>
T& cleared(T* place, std::string_view name) {
  if (place == nullptr) failInvalid("{} is null; expected the address of a variable", name);
  return *place = T{};
}

/// Turns the exception that is being handled into a value.
WGEMMError currentError() noexcept;

template <class Body>
WGEMMError guarded(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return currentError();
  }
}

/// Begins an error of `body` with the label, as the C++ API does with its own. So `body` makes no
/// call that adds the label itself.
template <class Body>
auto labelled(const std::string& label, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    if (label.empty()) throw;
    fail(error.code(), "{}: {}", label, error.what());
  }
}

/// Puts what `make` returns in `place`.
template <class T, class Make>
WGEMMError give(T* place, std::string_view name, const Make& make) noexcept {
  return guarded([&] {
    T& result = cleared(place, name);
    result = make();
  });
}

/// Puts a new handle to what `make` returns in `place`.
template <class Impl, class Make>
WGEMMError create(Impl** place, std::string_view name, const Make& make) noexcept {
  return give(place, name, [&] { return new Impl(make()); });
}

}  // namespace wgemm::c

struct WGEMMContextImpl : wgemm::c::Handle<wgemm::c::Kind::context, wgemm::Context> {
  static constexpr std::string_view kName = "WGEMMContext";
  using Handle::Handle;
};

struct WGEMMPendingOpImpl : wgemm::c::Handle<wgemm::c::Kind::pendingOp, wgemm::PendingOp> {
  static constexpr std::string_view kName = "WGEMMPendingOp";
  using Handle::Handle;
};

struct WGEMMOpImpl : wgemm::c::Handle<wgemm::c::Kind::op, wgemm::Op> {
  static constexpr std::string_view kName = "WGEMMOp";
  using Handle::Handle;
};

struct WGEMMPackedWeightsImpl
    : wgemm::c::Handle<wgemm::c::Kind::packedWeights, wgemm::PackedWeights> {
  static constexpr std::string_view kName = "WGEMMPackedWeights";
  using Handle::Handle;
};

struct WGEMMBoundOpImpl : wgemm::c::Handle<wgemm::c::Kind::boundOp, wgemm::BoundOp> {
  static constexpr std::string_view kName = "WGEMMBoundOp";
  WGEMMBoundOpImpl(const wgemm::BoundOp& op, std::string label)
      : Handle(op), label(std::move(label)) {}
  WGEMMBoundOpImpl(const wgemm::ResizableOp& op, std::string label)
      : Handle(op), label(std::move(label)), resizable(op) {}

  const std::string label;
  const std::optional<wgemm::ResizableOp> resizable{};  ///< Shares its state with `value`.
};

struct WGEMMHostResultImpl : wgemm::c::Handle<wgemm::c::Kind::hostResult, wgemm::HostResult> {
  static constexpr std::string_view kName = "WGEMMHostResult";
  using Handle::Handle;
};

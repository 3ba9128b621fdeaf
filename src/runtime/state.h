// What the public handles point at.
#pragma once

#include <memory>

#include "runtime/binding.h"
#include "support/fail.h"

namespace wgemm {

struct PackedWeights::State {
  gpu::Buffer buffer;
  std::int64_t packing;
  gpu::Device device;  ///< Held, so that no later device gets its address.
};

struct BoundOp::State {
  /// Throws once it is destroyed.
  gpu::BoundOperands& alive();

  std::optional<gpu::BoundOperands> bound;
};

struct Context::State : gpu::Compiler {
  using Compiler::Compiler;

  void warn(const std::string& message) const;
  void warnOfUnusedSettings(const AnyProblem& problem) const;
  /// Counts a one-call helper's problem, and says whether it is to have shaders of its own.
  bool deservesOwnShaders(const AnyProblem& problem);

  // The device's mutex guards these.
  std::function<void(const std::string&)> onWarning;
  gpu::Recent<std::shared_ptr<int>> calls{256};
  int firstShapes = 0;
};

/// Thread-safe.
struct Op::State {
  /// `background` compiles a lazy operation's other kernels, and is null for any other.
  State(std::shared_ptr<gpu::Pools> pools, std::string label, gpu::Compiled first,
        std::shared_ptr<gpu::Compilation> background);

  /// Returns the best that is there so far. Throws once the operation is destroyed.
  std::shared_ptr<const gpu::Compiled> compiled();
  /// Returns null once that has succeeded.
  std::shared_ptr<gpu::Compilation> background();
  void destroy();

  const std::shared_ptr<gpu::Pools> pools;
  const std::string label;

 private:
  std::mutex mutex_;
  /// The first is kept, as `Op::planner` may have returned a reference into it.
  std::shared_ptr<const gpu::Compiled> first_, best_;
  std::shared_ptr<gpu::Compilation> background_;
};

struct PendingOp::State {
  State(std::shared_ptr<gpu::Compiler> compiler, AnyProblem problem, Options options,
        gpu::Compilation::Mode mode);

  /// Waits for `first`.
  Op get();

  const std::shared_ptr<gpu::Compiler> compiler;
  const AnyProblem problem;
  const Options options;
  gpu::Compilation first;  ///< Of all its shaders, unless it is lazy.
};

/// A handle may be declared first and assigned later, or have been moved from.
template <class State>
State& stateOf(const std::shared_ptr<State>& state, std::string_view handle) {
  if (!state) failInvalid("this {} is empty: it was never assigned, or was moved from", handle);
  return *state;
}

/// As `attempt`, and an error's message begins with the label, if there is one.
template <class Body>
auto attemptAs(const std::string& label, const Body& body) -> decltype(attempt(body)) {
  auto result = attempt(body);
  if (result || label.empty()) return result;
  return Error(result.error().code(), fmt::format("{}: {}", label, result.error().what()));
}

}  // namespace wgemm

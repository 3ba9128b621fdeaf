// What the public handles point at.
#pragma once

#include <memory>

#include "runtime/compiler.h"
#include "runtime/stage.h"
#include "support/fail.h"

namespace wgemm {

struct PackedWeights::State {
  gpu::Buffer buffer;
  std::int64_t packing;
};

struct BoundOp::State {
  std::vector<gpu::BoundDispatch> dispatches;
  std::string kernel;
  Shape outShape;
  DType outDType;
};

struct Op::State : gpu::Compiled {};

struct PendingOp::State : gpu::Compilation {
  using Compilation::Compilation;
};

struct Context::State : gpu::Compiler {
  using Compiler::Compiler;

  void warn(const std::string& message) const;
  void warnOfUnusedSettings(const Problem& problem) const;

  std::function<void(const std::string&)> onWarning;  ///< The device's mutex guards it.
};

/// A handle may be declared first and assigned later, or have been moved from.
template <class State>
State& stateOf(const std::shared_ptr<State>& state, std::string_view handle) {
  if (!state) failInvalid("this {} is empty: it was never assigned, or was moved from", handle);
  return *state;
}

}  // namespace wgemm

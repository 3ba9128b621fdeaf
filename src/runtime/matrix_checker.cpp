#include "runtime/matrix_checker.h"

#include <algorithm>
#include <cmath>

#include "runtime/stage.h"

namespace wgemm::gpu {

MatrixChecker::Status MatrixChecker::advance(const std::string& needs) {
  if (!checks_.contains(needs)) checks_.emplace(needs, start(needs));
  auto& [unfinished, failure] = checks_.at(needs);
  try {
    while (!unfinished.empty()) {
      const Status status = advance(unfinished.front());
      if (!status.ended) return status;
      unfinished.erase(unfinished.begin());
      if (!failure) failure = status.failure;
    }
  } catch (const Error&) {
    // An error is the device's and not the matrices', so the next compile tries again.
    checks_.erase(needs);
    throw;
  }
  return {true, failure};
}

MatrixChecker::Check MatrixChecker::start(const std::string& needs) const {
  Check check;
  for (KnownProduct& product : knownProductsFor(needs, caps_)) {
    // Only wgpu-native would use a worker, and it has no matrices.
    PipelineBuild build(gpu_, product.plan.shaders.front(), nullptr);
    check.unfinished.push_back({std::move(product), std::move(build), {}});
  }
  return check;
}

MatrixChecker::Status MatrixChecker::advance(Run& run) const {
  if (!run.build.advance()) return {};
  if (const std::optional<Error>& error = run.build.error) {
    if (error->code() != ErrorCode::compileFailed) error->raise();
    // Matrices that cannot be checked are not used either.
    return {true, Failure{run.product.failure.needs, error->what()}};
  }
  if (!run.sums) run.sums = submit(run);
  std::optional<std::vector<std::byte>> bytes = run.sums();
  if (!bytes) return {};
  const HostArray sums{DType::f32, run.product.plan.run.outShape, std::move(*bytes)};
  const auto rounded = [](float sum) { return std::round(sum); };
  if (std::ranges::equal(sums.floats(), run.product.expected, {}, rounded)) return {true, {}};
  return {true, run.product.failure};
}

PendingRead MatrixChecker::submit(const Run& run) const {
  const Stage& stage = run.product.plan.run;
  const Buffer a = gpu_.upload(std::as_bytes(std::span(run.product.a)));
  const Buffer b = gpu_.upload(std::as_bytes(std::span(run.product.b)));
  const Buffer out = gpu_.createBuffer(stage.outBytes);
  const auto dispatches =
      bindStage(gpu_, stage, std::span(&run.build.result, 1), {.a = a, .b = b, .out = out});
  gpu_.submit([&](WGPUComputePassEncoder pass) {
    for (const BoundDispatch& dispatch : dispatches) dispatch.encode(pass);
  });
  return gpu_.startRead(out, stage.outBytes);
}

}  // namespace wgemm::gpu

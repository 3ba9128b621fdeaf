// The `try` forms, in a program that is built without exceptions. It includes each header by name.
#include <wgemm/device.h>
#include <wgemm/error.h>
#include <wgemm/host.h>
#include <wgemm/measure.h>
#include <wgemm/plan.h>
#include <wgemm/problem.h>
#include <wgemm/runtime.h>
#include <wgemm/tuning.h>

#include "check.h"

#ifdef __cpp_exceptions
#error "This file must be built without exceptions."
#endif

namespace client {
namespace {

using namespace wgemm;

constexpr ErrorCode kInvalid = ErrorCode::invalidArgument;

Matmul square() { return {.a = {.shape = {2, 2}}, .b = {.shape = {2, 2}}}; }
Matmul mismatched() { return {.a = {.shape = {2, 3}}, .b = {.shape = {4, 5}}}; }

void tryHost() {
  const Floats x{1, 2, 3, 4};
  CHECK(tryQuantize({x, {2, 2}}) && failsWith(tryQuantize({x, {2, 2}}, {.bits = -1}), kInvalid));
  const Result<Verification> checked =
      tryVerify(Matmul{}, {.a = {x, {2, 2}}, .b = {x, {2, 2}}, .out = {x, {2, 2}}});
  CHECK(checked && !checked.value().passed() && failsWith(tryVerify(Matmul{}, {}, 1), kInvalid));

  CHECK(TuningTable::tryParse(R"({"version": 1, "entries": []})"));
  const Result<TuningTable> damaged = TuningTable::tryParse("{", "mine.json");
  CHECK(failsWith(damaged, kInvalid) &&
        std::string(damaged.error().what()).starts_with("mine.json"));
}

void tryPlanner() {
  CHECK(failsWith(Planner::tryCreate(mismatched(), {}), kInvalid));
  const Planner planner = Planner::tryCreate(square(), {}, {}, {}, {}).value();
  CHECK(planner.tryPlan() && failsWith(planner.tryPlan({.a = {.shape = {3, 3}}}), kInvalid));
  CHECK(planner.tryExplain() && failsWith(planner.tryExplain({.a = {.shape = {3, 3}}}), kInvalid));
  CHECK(planner.tryRun({.a = {1, 16}, .b = {2, 16}, .out = {3, 16}}));
  CHECK(failsWith(planner.tryRun({.a = {1, 16}, .b = {2, 16}, .out = {3, 8}}), kInvalid));
  CHECK(failsWith(planner.tryRun({.a = {1, 16, false}, .b = {2, 16}, .out = {3, 16}}), kInvalid));
  CHECK(failsWith(planner.tryPack({1, 16}), kInvalid));

  const Tensor huge{.shape = {65536, 65536}};
  const Result<Planner> tooLarge = Planner::tryCreate(Matmul{.a = huge, .b = huge}, {});
  CHECK(tooLarge ? failsWith(tooLarge.value().tryPlan(), ErrorCode::limitExceeded)
                 : failsWith(tooLarge, ErrorCode::limitExceeded));
}

void tryRuntime() {
  CHECK(failsWith(Context::tryOpen({.adapter = "no such adapter"}), ErrorCode::noAdapter));
  const Context opened = Context::tryOpen().value();
  const Context context = Context::tryCreate(opened.instance(), opened.device()).value();
  const Options naive{.kernel = "naive"};

  const Floats x{1, 2, 3, 4};
  const Result<HostResult> y =
      context.tryRun(Matmul{}, {.a = {x, {2, 2}}, .b = {x, {2, 2}}}, naive);
  CHECK(y && y.value().floats() == Floats{7, 10, 15, 22});
  CHECK(failsWith(context.tryRun(Matmul{}, {.a = {x, {2, 2}}, .b = {x, {4, 1}}}), kInvalid));

  CHECK(failsWith(context.tryCompile(mismatched()), kInvalid));
  CHECK(failsWith(context.compileAsync(mismatched()).tryGet(), kInvalid));
  CHECK(failsWith(context.tryCompile(square(), {.kernel = "depthwise"}), ErrorCode::notApplicable));
  const Op op = context.tryCompile(square(), naive).value();
  CHECK(op.tryScratchBytes() && failsWith(op.tryScratchBytes({.a = {.shape = {3, 3}}}), kInvalid));
  CHECK(failsWith(op.tryBind({}), kInvalid) && failsWith(op.tryPack(nullptr, {}), kInvalid));

  CHECK(context.tryMeasure(square(), {.options = naive, .seconds = 0.001}));
  CHECK(failsWith(context.tryMeasure(mismatched()), kInvalid));
  CHECK(failsWith(context.tryTune(mismatched()), kInvalid));
  CHECK(failsWith(context.trySweep({.rungs = {"no such rung"}}), kInvalid));
}

}  // namespace

}  // namespace client

int main() {
  client::tryHost();
  client::tryPlanner();
  client::tryRuntime();
  return client::failures == 0 ? 0 : 1;
}

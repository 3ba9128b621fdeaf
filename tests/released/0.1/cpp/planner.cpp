// The planner, as a host with buffers of its own uses it.
#include <optional>

#include "check.h"

namespace client {
namespace {

using namespace wgemm;

void checkStage(const Stage& stage, const std::vector<Shader>& shaders) {
  CHECK(!stage.dispatches.empty());
  for (const Dispatch& dispatch : stage.dispatches) {
    const Shader& shader = shaders.at(dispatch.shader);
    CHECK(shader.source.find("main") != std::string::npos && dispatch.workgroups > 0);
    CHECK(dispatch.bindings.size() == shader.bindings.size());
    for (const Binding& binding : dispatch.bindings) {
      CHECK(binding.slot <= Slot::parameters && binding.offset >= 0 && binding.size > 0);
    }
  }
}

void checkStages() {
  const Problem problem =
      Matmul{.a = {.shape = {upTo(8), 16}}, .b = {.shape = {16, 4}}, .constantB = true};
  const Planner planner(problem, {});
  CHECK(planner.shaders().size() <= Planner::kMaxShaders && planner.packing() != 0);

  const Stage pack = planner.pack({.buffer = 1, .bufferBytes = 256});
  checkStage(pack, planner.shaders());
  const Stage run =
      planner.run({.a = {.buffer = 2, .bufferBytes = 448, .offset = 256, .shape = {3, 16}},
                   .b = {.buffer = 3, .bufferBytes = pack.outBytes, .packing = planner.packing()},
                   .out = {.buffer = 4, .bufferBytes = 48}});
  checkStage(run, planner.shaders());
  CHECK(run.outShape == Shape{3, 4} && run.outDType == DType::f32 && run.outBytes == 48);

  const Plan plan = planner.plan({.a = {.shape = {3, 16}}});
  checkStage(plan.pack, plan.shaders);
  checkStage(plan.run, plan.shaders);
  CHECK(plan.bufferBytes.a == 192 && plan.bufferBytes.b == 256 && plan.bufferBytes.out == 48);
  CHECK(plan.bufferBytes[Slot::bias] == 0 && plan.bufferBytes.scratch == plan.run.scratchBytes);
  CHECK(planner.plan().run.outShape == Shape{8, 4});

  std::string json = toJson(plan);
  std::erase_if(json, [](char letter) { return letter == ' ' || letter == '\n'; });
  CHECK(json.find("\"version\":1") != std::string::npos);

  const Verdict best = planner.explain({.a = {.shape = {3, 16}}}).at(0);
  CHECK(best.kernel == plan.run.kernel && best.chosen && best.applies && !best.reason.empty());
  CHECK(best.estimatedSeconds > 0 && best.resources.threads > 0);
}

void checkOptions() {
  const Matmul square{.a = {.shape = {256, 256}}, .b = {.shape = {256, 256}}};
  const Plan forced = Planner(square, {}, {.kernel = "tiled:block=4x4,split=2"}).plan();
  CHECK(hasSettings(forced.run.kernel, "tiled:block=4x4,split=2") && forced.run.scratchBytes > 0);
  CHECK(Planner(square, {}, {.maxDispatchFlops = 1 << 23}).plan().run.dispatches.size() > 1);

  const Planner first(square, {});
  const Failure failure{first.shaders().at(0).needs, "refused"};
  const Planner second(square, {}, {}, {failure});
  CHECK(!second.shaders().empty() && second.packing() == 0);
  for (const Shader& shader : second.shaders()) CHECK(shader.needs != failure.needs);

  std::optional<ErrorCode> code;
  try {
    const Planner refused(square, {}, {.kernel = "subgroup_matrix"});
  } catch (const Error& error) {
    code = error.code();
  }
  CHECK(code == ErrorCode::notApplicable);
}

}  // namespace

void checkPlanner() {
  checkStages();
  checkOptions();
}

}  // namespace client

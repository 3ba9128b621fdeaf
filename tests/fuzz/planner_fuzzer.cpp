// Any problem on any device, planned and then bound at other sizes and places.
#include "api/operations.h"
#include "draw.h"
#include "plans.h"
#include "support/arithmetic.h"

namespace wgemm::fuzz {
namespace {

Shape actual(Draw& draw, const std::vector<Dim>& dims, std::int64_t cap) {
  Shape sizes;
  for (const Dim& dim : dims) {
    // One cap for all keeps the sizes that must agree equal.
    const std::int64_t size =
        dim.varies ? roundDown(std::min(dim.max, cap), dim.multipleOf) : dim.max;
    sizes.push_back(draw.mostly(size));
  }
  return sizes;
}

void checkRun(Draw& draw, const Planner& planner, Operands<Placement> operands,
              const Limits& limits) {
  const Plan plan = planner.plan(operands);
  Operands<std::int64_t> bufferBytes;
  for (const Slot slot : kHostSlots) {
    const bool packed = slot == Slot::b && planner.packing() != 0;
    const std::int64_t bytes = packed ? plan.pack.outBytes : plan.bufferBytes[slot];
    if (bytes == 0 && !draw.rarely()) continue;
    Placement& operand = operands[slot];
    const std::int64_t offset = packed ? 0 : draw.oneOf({0, 256, 4096, 16, 4, 2});
    operand.buffer = static_cast<std::int64_t>(draw.rarely() ? Slot::out : slot) + 1;
    operand.offset = offset;
    operand.bufferBytes =
        draw.mostly(roundUp(bytes + std::clamp<std::int64_t>(offset, 0, 4096), 4));
    operand.packing = packed ? planner.packing() : 0;
  }
  for (const Slot slot : kHostSlots) {
    // Operands in one buffer cannot disagree on its size.
    if (operands[slot].buffer == operands.out.buffer)
      operands[slot].bufferBytes = operands.out.bufferBytes;
    bufferBytes[slot] = operands[slot].bufferBytes;
  }
  const Stage stage = planner.run(operands);
  if (operands.scratch.buffer == 0) bufferBytes.scratch = stage.scratchBytes;
  checkStage(stage, planner.shaders(), bufferBytes, limits);
}

}  // namespace

void tryInput(std::string_view input) {
  Draw draw(input);
  const AnyProblem problem = draw.problem();
  const DeviceCaps caps = draw.caps();
  const Planner planner(problem, caps, draw.options(problem));

  const std::int64_t cap = draw.flag() ? std::max<std::int64_t>(draw.size(), 0) : kSaturated;
  Operands<Placement> sizes;
  const Operands<const Tensor*> inputs = declarationOf(problem).inputs;
  for (const Slot slot : {Slot::a, Slot::b, Slot::q, Slot::k, Slot::v}) {
    if (inputs[slot] == nullptr) continue;
    sizes[slot].shape = actual(draw, inputs[slot]->shape, cap);
    if (slot != Slot::b) sizes[slot].strides = actual(draw, inputs[slot]->strides, kSaturated);
  }
  checkPlan(planner, sizes, caps.limits);
  checkRun(draw, planner, sizes, caps.limits);
}

}  // namespace wgemm::fuzz

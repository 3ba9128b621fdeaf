#include <algorithm>

#include "plan/placement.h"
#include "plan/planner_state.h"
#include "support/fail.h"

namespace wgemm {

Result<Planner> Planner::tryCreate(const Problem& problem, const DeviceCaps& caps,
                                   const Options& options, const std::vector<Failure>& failures,
                                   const TuningTable& tuning) {
  return attempt([&] {
    return Planner(std::make_shared<const State>(problem, caps, options, failures, tuning));
  });
}

const std::vector<Shader>& Planner::shaders() const { return state_->shaders.shaders; }

std::int64_t Planner::packing() const { return state_->packing; }

Result<Stage> Planner::tryRun(const Operands<Placement>& operands) const {
  return attempt([&] {
    const Lowered lowered = lower(state_->problem, operands, Missing::refuse);
    neededBytes(lowered, state_->target.caps.limits);
    checkPlacements(lowered, operands, state_->packing);

    Operands<std::int64_t> bufferBytes{.scratch = kSaturated};
    for (const Slot slot : kRoles) bufferBytes[slot] = operands[slot].bufferBytes;
    const Placement& scratch = operands.scratch;
    const std::int64_t offset = std::clamp<std::int64_t>(scratch.offset, 0, kSaturated / 64);
    const std::int64_t room = std::clamp<std::int64_t>(scratch.bufferBytes, 0, kSaturated) - offset;
    Stage stage = scratch.buffer != 0
                      ? state_->run(lowered, bufferBytes, {offset, std::max<std::int64_t>(room, 0)})
                      : state_->run(lowered, bufferBytes);
    checkScratch(operands, stage.scratchBytes);
    return stage;
  });
}

Result<std::int64_t> Planner::tryScratchBytes(const Operands<Placement>& sizes) const {
  return attempt([&] {
    const std::int64_t fastest = state_->nominal(sizes).run.scratchBytes;
    const Lowered largest = lower(state_->problem, sizesOnly(sizes), Missing::takeLargest);
    return std::max(fastest, state_->leastScratch(largest));
  });
}

Result<Stage> Planner::tryPack(const Placement& b) const {
  return attempt([&] {
    if (state_->packing == 0) failInvalid("constantB is false; expected it to be set for pack");
    if (b.packing != 0) failInvalid("b is packed weights already; expected the plain ones");
    const StoredTensor stored = lower(state_->problem, {.b = b}, Missing::takeLargest).stored.b;
    checkPlacement(Slot::b, b, stored.bytes(), stored.alignment);
    return state_->pack(b.offset, b.bufferBytes);
  });
}

Result<Plan> Planner::tryPlan(const Operands<Placement>& sizes) const {
  return attempt([&] {
    auto [lowered, run, outBufferBytes] = state_->nominal(sizes);
    Plan plan{.shaders = {}, .pack = {}, .run = std::move(run), .bufferBytes = {}};
    for (const Slot slot : kRoles) {
      if (lowered.stored[slot].present)
        plan.bufferBytes[slot] = roundUp(lowered.stored[slot].bytes(), 4);
    }
    plan.bufferBytes.out = outBufferBytes;
    plan.bufferBytes.scratch = plan.run.scratchBytes;
    if (lowered.packing) plan.pack = state_->pack(0, plan.bufferBytes.b);

    // Keep just the shaders that are dispatched at this size.
    std::vector<std::size_t> used;
    for (Stage* stage : {&plan.pack, &plan.run}) {
      for (Dispatch& dispatch : stage->dispatches) {
        if (std::ranges::find(used, dispatch.shader) == used.end()) {
          used.push_back(dispatch.shader);
          plan.shaders.push_back(shaders()[dispatch.shader]);
        }
        dispatch.shader =
            static_cast<std::size_t>(std::ranges::find(used, dispatch.shader) - used.begin());
      }
    }
    return plan;
  });
}

}  // namespace wgemm

#include "plan/operation_planner.h"

#include "plan/bind.h"
#include "plan/omitted_sizes.h"
#include "plan/placement.h"
#include "plan/select.h"
#include "plan/tuned.h"
#include "support/fail.h"
#include "table/key.h"
#include "table/lookup.h"

namespace wgemm {

OperationPlanner::OperationPlanner(std::shared_ptr<const Operation> operation,
                                   const DeviceCaps& caps, const Options& options,
                                   const std::vector<Failure>& failures, const TuningTable& tuning)
    : operation_(std::move(operation)), target_(caps, failures, calibrationFor(tuning, caps)) {
  Lowered lowered = operation_->lower();
  // If sizes vary, the largest need not fit a buffer, because smaller ones may.
  const auto isFixed = [&](Slot slot) { return lowered.stored[slot].isFixed(); };
  if (std::ranges::all_of(kTensorSlots, isFixed)) neededBytes(lowered, caps.limits);
  if (options.maxDispatchFlops < 0) {
    failInvalid("maxDispatchFlops is {}; expected 0 or more", options.maxDispatchFlops);
  }
  if (options.maxDispatchFlops != 0) {
    target_.profile.dispatchFlops = std::min(options.maxDispatchFlops, kSaturated);
  }
  if (const Calibration* calibration = calibrationFor(tuning, caps)) {
    calibrationOrigin_ = howBorrowed(*calibration, caps);
  }
  if (lowered.packing) packer_.emplace(lowered, target_, shaders_);

  const MappedNests largest = operation_->map(std::move(lowered.nest));
  candidates_ = enumerate(*operation_, largest, target_, options.kernel);
  keepToBudget(candidates_);
  if (options.kernel.empty()) {
    const TuningTable* shipped = options.shippedTuning ? &shippedTuning() : nullptr;
    addTuned(tuning, shipped, *operation_, largest, target_, candidates_);
  }
  for (Schedule& schedule : selectSchedules(candidates_, largest, target_)) {
    if (!schedule.writeShaders(target_, shaders_)) break;
    schedules_.push_back(std::move(schedule));
  }
}

Stage OperationPlanner::run(const Operands<Placement>& operands) const {
  Lowered lowered = operation_->lower(operands, Missing::refuse);
  neededBytes(lowered, target_.caps.limits);
  checkPlacements(lowered, operands, packing());

  Operands<std::int64_t> bufferBytes{.scratch = kSaturated};
  for (const Slot slot : kTensorSlots) bufferBytes[slot] = operands[slot].bufferBytes;
  Scratch scratch;
  if (const Placement& given = operands.scratch; given.buffer != 0) {
    scratch.offset = std::clamp<std::int64_t>(given.offset, 0, kSaturated / 64);
    scratch.bytes = std::clamp(given.bufferBytes, scratch.offset, kSaturated) - scratch.offset;
  }
  Stage stage = bestStage(schedules_, operation_->map(std::move(lowered.nest)), lowered.stored.out,
                          bufferBytes, scratch, target_);
  checkScratch(operands, stage.scratchBytes);
  return stage;
}

OperationPlanner::Nominal OperationPlanner::nominal(const Operands<Placement>& sizes) const {
  Lowered lowered = lowerAtLargestValid(*operation_, sizes, target_.caps.limits);
  Operands<std::int64_t> bytes = layOutBuffers(lowered, target_.caps.limits);
  bytes.scratch = kSaturated;
  Stage stage =
      bestStage(schedules_, operation_->map(lowered.nest), lowered.stored.out, bytes, {}, target_);
  return {std::move(lowered), std::move(stage), bytes.out};
}

std::int64_t OperationPlanner::scratchBytes(const Operands<Placement>& sizes) const {
  const std::int64_t fastest = nominal(sizes).run.scratchBytes;
  const Lowered largest = operation_->lower(sizesOnly(sizes));
  if (largest.stored.out.bytes() == 0) return fastest;
  return std::max(fastest, leastScratch(schedules_, operation_->map(largest.nest), target_));
}

Stage OperationPlanner::pack(const Placement& b) const {
  if (!packer_) failInvalid("constantB is false; expected it to be set for pack");
  if (b.packing != 0) failInvalid("b is packed weights already; expected the plain ones");
  const StoredTensor stored = operation_->lower({.b = b}).stored.b;
  checkPlacement(Slot::b, b, stored.bytes(), stored.alignment);
  return packer_->stage(b.offset, b.bufferBytes);
}

Plan OperationPlanner::plan(const Operands<Placement>& sizes) const {
  auto [lowered, run, outBufferBytes] = nominal(sizes);
  Plan plan{.shaders = {}, .pack = {}, .run = std::move(run), .bufferBytes = {}};
  for (const Slot slot : kTensorSlots) {
    const StoredTensor& operand = lowered.stored[slot];
    if (operand.present) plan.bufferBytes[slot] = roundUp(operand.bytes(), 4);
  }
  plan.bufferBytes.out = outBufferBytes;
  plan.bufferBytes.scratch = plan.run.scratchBytes;
  if (packer_) plan.pack = packer_->stage(0, plan.bufferBytes.b);

  // A plan keeps only the shaders that are dispatched at its size.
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
}

}  // namespace wgemm

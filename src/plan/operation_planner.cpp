#include "plan/operation_planner.h"

#include "plan/omitted_sizes.h"
#include "plan/placement.h"
#include "plan/samples.h"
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
  const bool varies = !std::ranges::all_of(kTensorSlots, isFixed);
  if (!varies) neededBytes(lowered, caps.limits);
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
  std::vector<ProblemShape> samples = samplesOf(largest.canonical(), candidates_);
  const Wishes wishes = wishesOf(options, samples);
  for (Schedule& schedule : selectSchedules(candidates_, largest, wishes, target_)) {
    if (!schedule.writeShaders(target_, shaders_)) break;
    schedules_.push_back(std::move(schedule));
  }
  if (!options.typicalSizes.empty())
    samples.insert(samples.end(), wishes.samples.begin(), wishes.samples.end());
  if (varies) mostScratch_ = scratchForAll(largest, samples);
}

Wishes OperationPlanner::wishesOf(const Options& options, std::vector<ProblemShape> samples) const {
  if (options.maxShaders < 0) {
    failInvalid("maxShaders is {}; expected 0 or more", options.maxShaders);
  }
  if (options.typicalSizes.empty() && options.maxShaders == 0) return {std::move(samples), {}};

  if (!options.typicalSizes.empty()) samples.clear();
  for (const Operands<Placement>& sizes : options.typicalSizes) {
    Result<Lowered> lowered = attempt([&] { return operation_->lower(sizesOnly(sizes)); });
    if (!lowered)
      failInvalid("typicalSizes[{}] is no size of the problem: {}", samples.size(),
                  lowered.error().what());
    samples.push_back(shapeOf(operation_->map(std::move(lowered.value().nest)).canonical()));
  }
  constexpr auto kMost = static_cast<std::int64_t>(Planner::kMaxShaders);
  const std::int64_t most = options.maxShaders == 0 ? kMost : options.maxShaders;
  // The shaders that pack the weights are written already. Only the first counts against the cap,
  // so that a permission never costs the problem a kernel.
  const std::int64_t left = std::min(most - (packer_ ? 1 : 0), kMost - std::ssize(shaders()));
  return {std::move(samples), static_cast<std::size_t>(left)};
}

std::int64_t OperationPlanner::scratchForAll(const MappedNests& largest,
                                             std::span<const ProblemShape> samples) const {
  std::int64_t bytes = 0;
  for (const ProblemShape& sample : samples) {
    bytes = std::max(bytes, splitScratch(schedules_, largest, sample, target_));
  }
  for (const Schedule& schedule : schedules_) {
    if (schedule.algorithm().split) continue;
    bytes = std::max(bytes, schedule.leastScratch(largest, target_).value_or(0));
  }
  return std::max(bytes, leastScratch(schedules_, largest, target_));
}

BufferRoom OperationPlanner::roomOf(const Operands<Placement>& operands, Reach reach) const {
  BufferRoom room{.bytes = {.scratch = kSaturated}, .parts = operands.b.parts, .reach = reach};
  for (const Slot slot : kDataSlots) room.bytes[slot] = operands[slot].bufferBytes;
  Scratch& scratch = room.scratch;
  if (const Placement& given = operands.scratch; given.buffer != 0) {
    // A misaligned offset is refused later, once it is known that the scratch is used.
    scratch.offset = roundDown(std::clamp<std::int64_t>(given.offset, 0, kSaturated / 64), 16);
    scratch.bytes = std::clamp(given.bufferBytes, scratch.offset, kSaturated) - scratch.offset;
    if (given.size >= 0) scratch.bytes = std::min(scratch.bytes, given.size);
    if (reach == Reach::buffer) room.bytes.scratch = given.bufferBytes;
  } else if (reach == Reach::buffer) {
    scratch.bytes = 0;
  }
  room.usefulScratch = mostScratch_.value_or(kSaturated);
  return room;
}

Stage OperationPlanner::run(const Operands<Placement>& operands, Reach reach) const {
  Lowered lowered = operation_->lower(operands, Missing::refuse);
  neededBytes(lowered, target_.caps.limits);
  checkPlacements(lowered, operands, packing());
  // A plain bind accepts them, as release 0.1 did.
  if (reach == Reach::buffer) checkNoStraySizes(lowered, operands);
  Stage stage = bestStage(schedules_, operation_->map(std::move(lowered.nest)), lowered.stored.out,
                          roomOf(operands, reach), target_);
  if (reach == Reach::buffer)
    checkPlacement(Slot::scratch, operands.scratch, stage.scratchBytes, 16);
  checkScratch(operands, stage.scratchBytes);
  return stage;
}

std::vector<Dispatch> OperationPlanner::dispatchesAtAnySize(
    const Operands<Placement>& operands) const {
  const BufferRoom room = roomOf(operands, Reach::buffer);
  const std::int64_t bytes = scratchForResizing();
  if (room.scratch.bytes < bytes) {
    failInvalid(
        "scratch has {} bytes; expected at least {} for resizing, as scratchBytes gives without "
        "sizes",
        room.scratch.bytes, bytes);
  }
  checkScratch(operands, bytes);
  Lowered lowered = lowerAtSmallest(*operation_, operands);
  const auto canHoldIt = attempt([&] {
    checkPlacements(lowered, operands, packing());
    return lowered.stored.out.bytes() > 0;
  });
  if (!canHoldIt || !canHoldIt.value()) return {};
  const MappedNests smallest = operation_->map(std::move(lowered.nest));
  std::vector<Dispatch> dispatches;
  for (const Schedule& schedule : schedules_) {
    StageBuilder builder(target_, room.bytes, room.reach, room.parts);
    const int slices = schedule.fewestSlices();
    // What cannot be bound even at this size is never taken.
    const Result<bool> fits = attempt([&] {
      return schedule.addDispatches(smallest, slices, room.scratch, target_, builder) &&
             builder.stage.scratchBytes <= room.scratch.bytes;
    });
    if (fits && fits.value())
      std::ranges::move(builder.stage.dispatches, std::back_inserter(dispatches));
  }
  return dispatches;
}

OperationPlanner::Nominal OperationPlanner::nominal(const Operands<Placement>& sizes) const {
  Lowered lowered = lowerAtLargestValid(*operation_, sizes, target_.caps.limits);
  Operands<std::int64_t> bytes = layOutBuffers(lowered, target_.caps.limits);
  bytes.scratch = kSaturated;
  std::vector<Placement::Part> parts;
  for (const ByteRange& part : lowered.stored.b.parts())
    parts.push_back({.bufferBytes = roundUp(part.size(), 4)});
  const BufferRoom room{
      .bytes = bytes, .parts = parts, .usefulScratch = mostScratch_.value_or(kSaturated)};
  Stage stage =
      bestStage(schedules_, operation_->map(lowered.nest), lowered.stored.out, room, target_);
  return {std::move(lowered), std::move(stage), bytes.out};
}

std::int64_t OperationPlanner::scratchBytes(const Operands<Placement>& sizes) const {
  std::int64_t fastest = nominal(sizes).run.scratchBytes;
  const bool areAllGiven{
      attempt([&] { return operation_->lower(sizesOnly(sizes), Missing::refuse); })};
  if (!areAllGiven) fastest = std::max(fastest, mostScratch_.value_or(0));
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
  for (const Slot slot : kDataSlots) {
    const StoredTensor& operand = lowered.stored[slot];
    if (operand.present) plan.bufferBytes[slot] = roundUp(operand.bytes(), 4);
  }
  for (const ByteRange& part : lowered.stored.b.parts())
    plan.partBytes.push_back(roundUp(part.size(), 4));
  // A host that knows nothing of parts then fails to bind b, even if it reads no version.
  if (!plan.partBytes.empty()) plan.bufferBytes.b = 0;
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

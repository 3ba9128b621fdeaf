#include "runtime/binding.h"

#include <algorithm>

#include "api/internals.h"
#include "support/names.h"

namespace wgemm::gpu {
namespace {

bool writesOutput(const Dispatch& dispatch) { return dispatch.bindings.back().slot == Slot::out; }

/// The first binding is that of the parameters, whose offset is dynamic.
bool canShareGroup(const Dispatch& x, const Dispatch& y) {
  const auto fields = [](const Binding& b) { return std::tuple(b.slot, b.offset, b.size); };
  return x.shader == y.shader && x.part == y.part &&
         std::ranges::equal(std::span(x.bindings).subspan(1), std::span(y.bindings).subspan(1), {},
                            fields, fields);
}

/// Fills in a `Placement`, or one of its parts.
void describeBuffer(WGPUBuffer buffer, auto& placement) {
  if (buffer == nullptr) return;
  placement.buffer = reinterpret_cast<std::intptr_t>(buffer);
  placement.bufferBytes = static_cast<std::int64_t>(wgpuBufferGetSize(buffer));
  placement.storageUsage = (wgpuBufferGetUsage(buffer) & WGPUBufferUsage_Storage) != 0;
}

}  // namespace

Placement placementOf(const BufferView& view) {
  Placement placement{.offset = view.offset,
                      .shape = view.shape,
                      .strides = view.strides,
                      .packing = view.packing,
                      .size = view.size};
  describeBuffer(view.buffer, placement);
  for (const BufferView::Part& part : view.parts) {
    placement.parts.push_back({.offset = part.offset, .size = part.size});
    describeBuffer(part.buffer, placement.parts.back());
  }
  return placement;
}

Operands<Placement> placementsOf(const Operands<BufferView>& views) {
  Operands<Placement> placements{.scratch = placementOf(views.scratch)};
  for (const Slot slot : kDataSlots) placements[slot] = placementOf(views[slot]);
  return placements;
}

BoundOperands::BoundOperands(std::shared_ptr<Pools> pools, std::shared_ptr<const Compiled> compiled,
                             std::string label, const Operands<BufferView>& operands, Sizes sizes)
    : pools_(std::move(pools)),
      compiled_(std::move(compiled)),
      label_(std::move(label)),
      buffers_{.scratch = Buffer::share(operands.scratch.buffer)},
      placements_(placementsOf(operands)) {
  // wgpu-native would take the buffer for one of this device's, and compute with other data.
  if (operands.b.device != nullptr && operands.b.device != pools_->gpu.device)
    failInvalid("b was packed on another device; expected weights that are packed on this one");
  for (const Slot slot : kDataSlots) buffers_[slot] = Buffer::share(operands[slot].buffer);
  for (const BufferView::Part& part : operands.b.parts)
    parts_.push_back(Buffer::share(part.buffer));
  const OperationPlanner& planner = internalsOf(compiled_->planner);
  const bool lacksScratch = operands.scratch.buffer == nullptr;
  if (sizes == Sizes::resizable) {
    const std::int64_t bytes = lacksScratch ? planner.scratchForResizing() : 0;
    if (bytes > 0) useScratch(pools_->scratch(bytes), true);
    for (Dispatch& dispatch : planner.dispatchesAtAnySize(placements_)) {
      const std::size_t part = dispatch.part;
      prepared_.emplace(part, Group{std::move(dispatch), {}});
    }
    setStage(planner.run(placements_, Reach::buffer));
    return;
  }

  Stage stage = planner.run(placements_);
  if (lacksScratch && stage.scratchBytes > 0) {
    // The dispatches of a long stage cannot go in together, so its scratch is its own.
    const bool shares = !stage.isLong;
    useScratch(shares ? pools_->scratch(stage.scratchBytes)
                      : pools_->gpu.createBuffer(stage.scratchBytes, WGPUBufferUsage_Storage),
               shares);
  }
  setStage(std::move(stage));
}

void BoundOperands::useScratch(Buffer scratch, bool isShared) {
  placements_.scratch = placementOf({scratch});
  buffers_.scratch = std::move(scratch);
  sharesScratch_ = isShared;
}

void BoundOperands::resize(const Operands<Placement>& sizes) {
  if (!sizes.length.shape.empty())
    failInvalid("length.shape is given to resize; expected the length in its buffer");
  const std::vector<Placement::Part>& parts = sizes.b.parts;
  constexpr auto kOffset = &Placement::Part::offset;
  if (!parts.empty() && !std::ranges::equal(parts, placements_.b.parts, {}, kOffset, kOffset))
    failInvalid("b has other parts at resize; expected only sizes to change, or a new bind");
  for (const Slot slot : kTensorSlots) {
    if (sizes[slot].offset != 0 && sizes[slot].offset != placements_[slot].offset) {
      failInvalid("{}.offset is {} at resize; expected only sizes to change, or a new bind",
                  nameOf(slot), sizes[slot].offset);
    }
    placements_[slot].shape = sizes[slot].shape;
    placements_[slot].strides = sizes[slot].strides;
  }
  setStage(internalsOf(compiled_->planner).run(placements_, Reach::buffer));
}

void BoundOperands::setStage(Stage stage) {
  std::unique_ptr<ParameterLease> parameters = pools_->place(stage.parameters);
  const Buffer& page = parameters->page->buffer;
  const bool isOnNewPage = !parameters_ || parameters_->page != parameters->page;
  Groups renewed;
  std::vector<BoundDispatch> dispatches;
  checkedBinding(pools_->gpu, [&] {
    for (auto old = prepared_.begin(); isOnNewPage && old != prepared_.end(); ++old) {
      const Dispatch& dispatch = old->second.dispatch;
      renewed.emplace(dispatch.part, Group{dispatch, groupFor(dispatch, renewed, page)});
    }
    for (const Dispatch& dispatch : stage.dispatches) {
      dispatches.emplace_back(dispatch, compiled_->pipelines[dispatch.shader].pipeline,
                              groupFor(dispatch, isOnNewPage ? renewed : prepared_, page),
                              parameters->offset);
    }
  });

  if (isOnNewPage) prepared_ = std::move(renewed);
  stage_ = std::move(stage);
  parameters_ = std::move(parameters);
  dispatches_ = std::move(dispatches);
}

BindGroup BoundOperands::groupFor(const Dispatch& dispatch, const Groups& groups,
                                  WGPUBuffer parameters) const {
  for (auto [known, end] = groups.equal_range(dispatch.part); known != end; ++known) {
    if (canShareGroup(known->second.dispatch, dispatch)) return known->second.group;
  }
  Operands<WGPUBuffer> buffers{.scratch = buffers_.scratch, .parameters = parameters};
  for (const Slot slot : kDataSlots) buffers[slot] = buffers_[slot];
  return createGroup(pools_->gpu, compiled_->pipelines[dispatch.shader].layout, dispatch, buffers,
                     parts_, label_);
}

void BoundOperands::beginEncoding() const {
  pools_->requireAlive();
  parameters_->isRecorded.store(true, std::memory_order_relaxed);
}

void BoundOperands::encode(WGPUComputePassEncoder pass) const {
  beginEncoding();
  for (const BoundDispatch& dispatch : dispatches_) dispatch.encode(pass);
}

void BoundOperands::encode(WGPUComputePassEncoder pass, std::size_t index) const {
  beginEncoding();
  // Dispatches that hand on a temporary go in together, or another operation could overwrite it.
  const auto joinsPrevious = [&](std::size_t i) {
    return sharesScratch_ && i > 0 && i < dispatches_.size() &&
           !writesOutput(stage_.dispatches[i - 1]);
  };
  if (index >= dispatches_.size() || joinsPrevious(index)) return;
  dispatches_[index].encode(pass);
  while (joinsPrevious(++index)) dispatches_[index].encode(pass);
}

void BoundOperands::markSubmitted() const { parameters_->isRecorded = false; }

}  // namespace wgemm::gpu

#include "runtime/state.h"

namespace wgemm {
namespace {

Placement placementOf(const BufferView& view) {
  Placement placement{
      .offset = view.offset, .shape = view.shape, .strides = view.strides, .packing = view.packing};
  if (view.buffer != nullptr) {
    placement.buffer = reinterpret_cast<std::intptr_t>(view.buffer);
    placement.bufferBytes = static_cast<std::int64_t>(wgpuBufferGetSize(view.buffer));
    placement.storageUsage = (wgpuBufferGetUsage(view.buffer) & WGPUBufferUsage_Storage) != 0;
  }
  return placement;
}

Operands<Placement> placementsOf(const Operands<BufferView>& views) {
  Operands<Placement> placements;
  for (const Slot slot : kOperandSlots) placements[slot] = placementOf(views[slot]);
  return placements;
}

}  // namespace

PackedWeights::operator BufferView() const {
  if (!state_) return {};  // `bind` then says that b has no buffer.
  return {.buffer = state_->buffer, .packing = state_->packing};
}

void BoundOp::encode(WGPUComputePassEncoder pass) const {
  for (const auto& dispatch : stateOf(state_, "BoundOp").dispatches) dispatch.encode(pass);
}

void BoundOp::encode(WGPUComputePassEncoder pass, std::size_t dispatch) const {
  if (dispatch < dispatchCount()) state_->dispatches[dispatch].encode(pass);
}

std::size_t BoundOp::dispatchCount() const { return stateOf(state_, "BoundOp").dispatches.size(); }

const std::string& BoundOp::kernel() const { return stateOf(state_, "BoundOp").kernel; }

const Shape& BoundOp::outShape() const { return stateOf(state_, "BoundOp").outShape; }

DType BoundOp::outDType() const { return stateOf(state_, "BoundOp").outDType; }

Result<BoundOp> Op::tryBind(const Operands<BufferView>& operands) const {
  return attempt([&] {
    const auto& [gpu, planner, pipelines, failures] = stateOf(state_, "Op");
    Stage stage = planner.run(placementsOf(operands));
    Operands<WGPUBuffer> buffers;
    for (const Slot slot : kOperandSlots) buffers[slot] = operands[slot].buffer;
    auto dispatches = bindStage(gpu, stage, pipelines, buffers);

    BoundOp bound;
    bound.state_ = std::make_shared<BoundOp::State>(BoundOp::State{
        std::move(dispatches), std::move(stage.kernel), std::move(stage.outShape), stage.outDType});
    return bound;
  });
}

Result<PackedWeights> Op::tryPack(WGPUComputePassEncoder pass, const BufferView& b) const {
  return attempt([&] {
    const auto& [gpu, planner, pipelines, failures] = stateOf(state_, "Op");
    if (pass == nullptr) failInvalid("pass is null; expected an open compute pass");
    const Stage stage = planner.pack(placementOf(b));
    const gpu::Buffer packed = gpu.createBuffer(stage.outBytes);
    const Operands<WGPUBuffer> buffers{.b = b.buffer, .out = packed};
    for (const auto& dispatch : bindStage(gpu, stage, pipelines, buffers)) {
      dispatch.encode(pass);
    }

    PackedWeights weights;
    weights.state_ =
        std::make_shared<PackedWeights::State>(PackedWeights::State{packed, planner.packing()});
    return weights;
  });
}

Result<std::int64_t> Op::tryScratchBytes(const Operands<BufferView>& operands) const {
  return attempt([&] {
    // Where the operands lie can change how the work is cut, so use that if it is known.
    const auto placements = placementsOf(operands);
    if (operands.out.buffer != nullptr) return planner().run(placements).scratchBytes;
    return planner().scratchBytes(placements);
  });
}

const Planner& Op::planner() const { return stateOf(state_, "Op").planner; }

bool PendingOp::ready() const { return !state_ || state_->ready(); }

Result<Op> PendingOp::tryGet() const {
  return attempt([&] {
    Op op;
    op.state_ = std::make_shared<Op::State>(Op::State{stateOf(state_, "PendingOp").get()});
    return op;
  });
}

}  // namespace wgemm

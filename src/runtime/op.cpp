#include "runtime/state.h"

namespace wgemm {

PackedWeights::operator BufferView() const {
  if (!state_) return {};  // `bind` then says that b has no buffer.
  return {.buffer = state_->buffer, .packing = state_->packing, .device = state_->device};
}

Op::State::State(std::shared_ptr<gpu::Pools> pools, std::string label, gpu::Compiled first,
                 std::shared_ptr<gpu::Compilation> background)
    : pools(std::move(pools)),
      label(std::move(label)),
      first_(std::make_shared<gpu::Compiled>(std::move(first))),
      best_(first_),
      background_(std::move(background)) {}

std::shared_ptr<const gpu::Compiled> Op::State::compiled() {
  pools->requireAlive();
  const std::lock_guard lock(mutex_);
  if (!best_) failInvalid("this Op has been destroyed");
  if (background_ && background_->ready() && background_->outcome()) {
    best_ = std::make_shared<gpu::Compiled>(background_->outcome().value());
    background_.reset();
  }
  return best_;
}

std::shared_ptr<gpu::Compilation> Op::State::background() {
  const std::lock_guard lock(mutex_);
  return background_;
}

void Op::State::destroy() {
  const std::lock_guard lock(mutex_);
  first_ = best_ = nullptr;
  background_.reset();
}

template <class Bound>
Result<Bound> Op::tryBindAs(const Operands<BufferView>& operands) const {
  using Sizes = gpu::BoundOperands::Sizes;
  return attemptAs(label(), [&] {
    State& state = stateOf(state_, "Op");
    Bound op;
    op.state_ = std::make_shared<BoundOp::State>();
    op.state_->bound.emplace(state.pools, state.compiled(), state.label, operands,
                             std::is_same_v<Bound, ResizableOp> ? Sizes::resizable : Sizes::fixed);
    return op;
  });
}

Result<BoundOp> Op::tryBind(const Operands<BufferView>& operands) const {
  return tryBindAs<BoundOp>(operands);
}

Result<ResizableOp> Op::tryBindResizable(const Operands<BufferView>& operands) const {
  return tryBindAs<ResizableOp>(operands);
}

Result<PackedWeights> Op::tryPack(WGPUComputePassEncoder pass, const BufferView& b) const {
  return attemptAs(label(), [&] {
    const std::shared_ptr<const gpu::Compiled> compiled = stateOf(state_, "Op").compiled();
    const gpu::Gpu& gpu = state_->pools->gpu;
    const Planner& planner = compiled->planner;
    if (pass == nullptr) failInvalid("pass is null; expected an open compute pass");
    const Stage stage = planner.pack(gpu::placementOf(b));
    const gpu::Buffer packed = gpu.createBuffer(stage.outBytes);
    const Operands<WGPUBuffer> buffers{.b = b.buffer, .out = packed};
    for (const auto& dispatch : bindStage(gpu, stage, compiled->pipelines, buffers)) {
      dispatch.encode(pass);
    }

    PackedWeights weights;
    weights.state_ = std::make_shared<PackedWeights::State>(
        PackedWeights::State{packed, planner.packing(), gpu.device});
    return weights;
  });
}

Result<std::int64_t> Op::tryScratchBytes(const Operands<BufferView>& operands) const {
  return attemptAs(label(), [&] {
    const auto placements = gpu::placementsOf(operands);
    const auto bytesFor = [&](const Planner& planner) {
      // Where the operands lie can change how the work is cut, so use that if it is known.
      return operands.out.buffer != nullptr ? planner.run(placements).scratchBytes
                                            : planner.scratchBytes(placements);
    };
    // The answer must also hold for the kernels that are still to come.
    const std::shared_ptr<gpu::Compilation> background = stateOf(state_, "Op").background();
    const std::optional<Planner> next = background ? background->planner() : std::nullopt;
    return std::max(bytesFor(state_->compiled()->planner), next ? bytesFor(*next) : 0);
  });
}

const Planner& Op::planner() const { return stateOf(state_, "Op").compiled()->planner; }

bool Op::ready() const {
  const std::shared_ptr<gpu::Compilation> background = state_ ? state_->background() : nullptr;
  return !background || background->ready();
}

Result<Op> Op::tryWait() const {
  return attemptAs(label(), [&] {
    stateOf(state_, "Op").compiled();
    if (const auto background = state_->background()) background->get();
    return *this;
  });
}

void Op::destroy() const {
  if (state_) state_->destroy();
}

const std::string& Op::label() const {
  static const std::string kNone;
  return state_ ? state_->label : kNone;
}

}  // namespace wgemm

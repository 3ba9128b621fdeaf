#include "runtime/state.h"

namespace wgemm {

gpu::BoundOperands& BoundOp::State::alive() {
  if (!bound) failInvalid("this BoundOp has been destroyed");
  return *bound;
}

void BoundOp::encode(WGPUComputePassEncoder pass) const {
  stateOf(state_, "BoundOp").alive().encode(pass);
}

void BoundOp::encode(WGPUComputePassEncoder pass, std::size_t dispatch) const {
  stateOf(state_, "BoundOp").alive().encode(pass, dispatch);
}

std::size_t BoundOp::dispatchCount() const {
  return stateOf(state_, "BoundOp").alive().stage().dispatches.size();
}

const std::string& BoundOp::kernel() const {
  return stateOf(state_, "BoundOp").alive().stage().kernel;
}

const Shape& BoundOp::outShape() const {
  return stateOf(state_, "BoundOp").alive().stage().outShape;
}

DType BoundOp::outDType() const { return stateOf(state_, "BoundOp").alive().stage().outDType; }

void BoundOp::destroy() const {
  if (!state_ || !state_->bound) return;
  state_->bound->markSubmitted();
  state_->bound.reset();
}

Result<Shape> ResizableOp::tryResize(const Operands<Placement>& sizes) const {
  return attemptAs(state_ && state_->bound ? state_->bound->label() : "", [&] {
    stateOf(state_, "ResizableOp").alive().resize(sizes);
    return outShape();
  });
}

}  // namespace wgemm

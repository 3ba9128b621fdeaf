#include "plan/stage_builder.h"

#include <algorithm>

#include "kernels/parameters.h"
#include "support/fail.h"

namespace wgemm {
namespace {

/// The parameters of so many dispatches may already take 16 MiB.
constexpr std::int64_t kMaxDispatches = 1 << 16;

/// WebGPU binds no empty range, so an empty input is bound to this. Every read of it is masked.
constexpr Binding kPlaceholder{Slot::parameters, 0, 16};

/// Returns where an input that is empty begins at other sizes, if its buffer can be bound there.
ByteRange firstWordsOf(const View& view, std::int64_t bufferEnd) {
  const std::int64_t begin = roundDown(view.offset.value * view.bits() / 8, 4);
  const std::int64_t end = begin + kPlaceholder.size;
  return end <= bufferEnd ? ByteRange{begin, end} : ByteRange{};
}

}  // namespace

std::int64_t StageBuilder::endOf(const View& view) const {
  const bool isPart = view.buffer == Slot::b && !parts.empty();
  return roundDown(isPart ? parts[view.part].bufferBytes : bufferBytes_[view.buffer], 4);
}

ByteRange StageBuilder::rangeOf(const LoopNest& nest, Operand operand) const {
  const ByteRange range = footprint(nest, operand);
  if (!range.empty() || reach == Reach::operand) return range;
  return firstWordsOf(nest[operand], endOf(nest[operand]));
}

ByteRange StageBuilder::sharedRange(const LoopNest& nest) const {
  ByteRange all = footprint(nest, kOut);
  for (const Operand operand : nest.operands()) {
    if (!nest.sharesOutputBinding(operand)) continue;
    const ByteRange range = rangeOf(nest, operand);
    if (!range.empty()) all = {std::min(all.begin, range.begin), std::max(all.end, range.end)};
  }
  return all;
}

bool StageBuilder::add(LoopNest& nest, const Geometry& geometry, std::size_t shader) {
  std::vector<Binding> bindings;
  bindings.reserve(nest.operands().size() + 1);
  bindings.push_back(kPlaceholder);  // For each dispatch's own parameters.
  std::array<std::int64_t, kMaxOperands> starts{};
  std::size_t part = 0;
  for (const Operand operand : nest.operands()) {
    if (nest.sharesOutputBinding(operand)) continue;
    const ByteRange range = operand == kOut ? sharedRange(nest) : rangeOf(nest, operand);
    const View& view = nest[operand];
    const std::int64_t bufferEnd = endOf(view);
    if (range.empty()) {
      bindings.push_back(kPlaceholder);
      continue;
    }
    const std::int64_t start = roundDown(range.begin, bindingAlignment(*limits_));
    const std::int64_t size = std::min(range.end, bufferEnd) - start;
    if (size > bindingLimit(*limits_)) return false;
    const std::int64_t room = std::min(bufferEnd - start, roundDown(bindingLimit(*limits_), 4));
    bindings.push_back({view.buffer, start, reach == Reach::buffer ? room : size});
    starts[operand.index] = start;
    if (view.buffer == Slot::b) part = view.part;
  }
  for (const Operand operand : nest.operands()) {
    const Operand owner = nest.sharesOutputBinding(operand) ? kOut : operand;
    View& view = nest[operand];
    view.offset.value -= starts[owner.index] * 8 / view.bits();
    // A pass that was built with a stale offset would otherwise use the wrong memory in silence.
    const bool isCompiledIn = view.startsBinding || view.offset.fixed();
    if (isCompiledIn && view.offset.value != 0 && !footprint(nest, operand).empty()) {
      fail(ErrorCode::internal, "the shader takes {} to start its binding, and it does not",
           operand.name);
    }
  }

  ProblemShape extents = shapeOf(nest);
  const std::int64_t flops = flopsOf(geometry, extents);
  flops_ = saturatingSum(flops_, flops);
  extents.batch *= nest.slices.value;
  const std::int64_t workgroups = workgroupCount(geometry, extents);
  const std::int64_t dispatches =
      std::max(ceilDiv(flops, dispatchFlops_),
               ceilDiv(workgroups, limits_->maxComputeWorkgroupsPerDimension));
  checkRoomFor(std::min(dispatches, workgroups));
  const std::int64_t each = ceilDiv(workgroups, dispatches);
  for (std::int64_t first = 0; first < workgroups; first += each) {
    bindings[0] = addParameters(nest, first);
    stage.dispatches.push_back(
        {shader, static_cast<std::uint32_t>(std::min(each, workgroups - first)), bindings, part});
  }
  return true;
}

void StageBuilder::checkRoomFor(std::int64_t dispatches) const {
  if (std::ssize(stage.dispatches) + dispatches <= kMaxDispatches) return;
  // Unless its length explains half of them, the work was cut to fit its bindings.
  const bool isLong = flops_ / dispatchFlops_ >= kMaxDispatches / 2;
  fail(ErrorCode::limitExceeded,
       "the work takes over {} dispatches, which is the limit; cut the problem up, or raise {} "
       "from {}",
       kMaxDispatches, isLong ? "maxDispatchFlops" : "maxStorageBufferBindingSize",
       isLong ? dispatchFlops_ : bindingLimit(*limits_));
}

Stage StageBuilder::finish(std::string kernel, const StoredTensor& out) {
  stage.kernel = std::move(kernel);
  stage.outDType = out.dtype;
  stage.outShape = valuesOf(out.shape);
  stage.outBytes = roundUp(out.bytes(), 4);
  stage.isLong = flops_ > dispatchFlops_;
  return std::move(stage);
}

Binding StageBuilder::addParameters(const LoopNest& nest, std::int64_t firstWorkgroup) {
  std::vector<std::uint32_t>& words = stage.parameters;
  const auto padTo = [&](std::int64_t bytes) {
    const std::int64_t size = roundUp(std::ssize(words) * 4, bytes);
    words.resize(static_cast<std::size_t>(size / 4));
    return size;
  };

  words.reserve(64);
  const std::int64_t offset = padTo(limits_->minUniformBufferOffsetAlignment);
  forEachParameterWord(nest, firstWorkgroup, [&](const Size& size) {
    // An image's offset may be negative, and wraps round as the shader's indices do.
    if (!size.fixed()) words.push_back(static_cast<std::uint32_t>(size.value));
  });
  return {Slot::parameters, offset, padTo(16) - offset};
}

void failToBind(const Limits& limits, std::string_view cause) {
  fail(
      ErrorCode::limitExceeded,
      "the operands cannot be bound within maxStorageBufferBindingSize, {} bytes, by this kernel{}",
      bindingLimit(limits), cause);
}

}  // namespace wgemm

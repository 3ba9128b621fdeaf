#include "plan/stage_builder.h"

#include <algorithm>

#include "kernels/parameters.h"
#include "plan/pieces.h"
#include "problem/footprint.h"
#include "support/fail.h"

namespace wgemm {
namespace {

/// Their parameters alone may take 16 MiB.
constexpr std::int64_t kMaxDispatches = 1 << 16;

/// What an empty input is bound to. WebGPU binds no empty range, and every read of it is masked.
constexpr Binding kPlaceholder{Slot::parameters, 0, 16};

/// The output's bytes and those of the inputs that share its binding.
ByteRange sharedFootprint(const Product& piece) {
  ByteRange all = footprint(piece, Slot::out);
  for (const Slot role : kRoles) {
    if (!piece.has(role) || !piece[role].sharesOutputBuffer) continue;
    const ByteRange range = footprint(piece, role);
    if (!range.empty()) all = {std::min(all.begin, range.begin), std::max(all.end, range.end)};
  }
  return all;
}

}  // namespace

bool StageBuilder::add(Product piece, const Geometry& geometry, std::size_t shader) {
  std::vector<Binding> bindings;
  bindings.reserve(kRoles.size() + 1);
  bindings.push_back(kPlaceholder);  // For each dispatch's own parameters.
  Operands<std::int64_t> starts;
  for (const Slot role : kRoles) {
    if (!hasOwnBinding(piece, role)) continue;
    const ByteRange range = role == Slot::out ? sharedFootprint(piece) : footprint(piece, role);
    if (range.empty()) {
      bindings.push_back(kPlaceholder);
      continue;
    }
    const Slot buffer = piece[role].buffer;
    starts[role] = roundDown(range.begin, bindingAlignment(*limits_));
    const std::int64_t size =
        std::min(range.end, roundDown(bufferBytes_[buffer], 4)) - starts[role];
    if (size > bindingLimit(*limits_)) return false;
    bindings.push_back({buffer, starts[role], size});
  }
  for (const Slot role : kRoles) {
    if (!piece.has(role)) continue;
    View& view = piece[role];
    view.offset.value -= starts[view.sharesOutputBuffer ? Slot::out : role] * 8 / view.bits();
  }

  ProblemShape extents = shapeOf(piece);
  const std::int64_t flops = flopsOf(extents);
  extents.batch *= piece.slices.value;
  const std::int64_t workgroups = workgroupCount(geometry, extents);
  const std::int64_t dispatches =
      std::max(ceilDiv(flops, dispatchFlops_),
               ceilDiv(workgroups, limits_->maxComputeWorkgroupsPerDimension));
  if (std::ssize(stage.dispatches) + std::min(dispatches, workgroups) > kMaxDispatches) {
    fail(ErrorCode::limitExceeded,
         "the work takes over {} dispatches, which is the limit; cut the problem up, or raise "
         "maxDispatchFlops from {}",
         kMaxDispatches, dispatchFlops_);
  }
  const std::int64_t each = ceilDiv(workgroups, dispatches);
  for (std::int64_t first = 0; first < workgroups; first += each) {
    bindings[0] = addParameters(piece, first);
    stage.dispatches.push_back(
        {shader, static_cast<std::uint32_t>(std::min(each, workgroups - first)), bindings});
  }
  return true;
}

Binding StageBuilder::addParameters(const Product& piece, std::int64_t firstWorkgroup) {
  std::vector<std::uint32_t>& words = stage.parameters;
  const auto padTo = [&](std::int64_t bytes) {
    const std::int64_t size = roundUp(std::ssize(words) * 4, bytes);
    words.resize(static_cast<std::size_t>(size / 4));
    return size;
  };
  const auto append = [&](const Size& size) {
    // An image's offset may be negative, and wraps round as the shader's indices do.
    if (!size.fixed()) words.push_back(static_cast<std::uint32_t>(size.value));
  };

  words.reserve(64);
  const std::int64_t offset = padTo(limits_->minUniformBufferOffsetAlignment);
  forEachParameter(piece, firstWorkgroup, [&](auto /*prefix*/, auto /*suffix*/, const auto& value) {
    if constexpr (std::is_convertible_v<decltype(value), Size>) {
      append(value);
    } else {
      std::ranges::for_each(value, append);
    }
  });
  return {Slot::parameters, offset, padTo(16) - offset};
}

}  // namespace wgemm

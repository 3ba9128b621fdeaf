// Attention's tensors as the views of a loop nest.
#include "attention/fused_attention.h"
#include "attention/nest/attributes.h"
#include "attention/nest/operands.h"
#include "support/names.h"

namespace wgemm {
namespace {

/// A tensor's axes for the batch, the query heads, the queries, the output's columns and the keys.
using QueryAxes = std::array<Resolver::Axis, 5>;

/// Returns the axes of a tensor that must broadcast to `shape`, which errors call `names`.
template <std::size_t kRank>
std::array<Resolver::Axis, kRank> broadcastAxes(Resolver& resolver, Slot slot,
                                                const std::array<Size, kRank>& shape,
                                                std::string_view names) {
  std::array<Resolver::Axis, kRank> axes{};
  if (!resolver.has(slot)) return axes;
  const Result<bool> fits = attempt([&] {
    for (std::size_t axis = 0; axis < kRank; ++axis) {
      axes[axis] = resolver.broadcastAxis(slot, kRank - axis);
      resolver.require("", axes[axis], shape[axis]);
    }
    return resolver.rank(slot) <= kRank;
  });
  if (fits && fits.value()) return axes;
  const bool varies = !std::ranges::all_of(shape, &Size::fixed);
  failInvalid(
      "{}; expected it to broadcast to {}, which is {}{}", resolver.describe(slot), names,
      valuesOf({shape.begin(), shape.end()}),
      varies ? "; a size that varies needs upTo(), and one that broadcasts must be declared as 1"
             : "");
}

/// The query heads take two loops: the KV heads, and the heads of a group.
View viewByQueryHead(const Resolver& resolver, Slot slot, const QueryAxes& axes,
                     const Size& group) {
  const Size head = resolver.stride(axes[1]);
  return resolver.view(slot,
                       {resolver.stride(axes[0]), group * head, head, resolver.stride(axes[2]),
                        resolver.stride(axes[3]), resolver.stride(axes[4])});
}

Size spanOfHead(const Size& headSize, const Size& stride) {
  return sizeLike(stride, saturatingProduct(headSize.value - 1, stride.value) + 1);
}

}  // namespace

void FusedAttention::buildNest(Resolver& resolver, Lowered& lowered) const {
  constexpr Slot kQ = Slot::q;
  constexpr Slot kK = Slot::k;
  constexpr Slot kV = Slot::v;
  const Size batch = resolver.unify("the batch, on axis 0", {{kQ, 0}, {kK, 0}, {kV, 0}});
  const Size heads = resolver.unify("the heads", {{kQ, 1}});
  const Size kvHeads = resolver.unify("the KV heads, on axis 1", {{kK, 1}, {kV, 1}});
  const Size queries = resolver.unify("the queries", {{kQ, 2}});
  const Size keys = resolver.unify("the keys, on axis 2", {{kK, 2}, {kV, 2}});
  const Size headSize = resolver.unify("the head size, on axis 3", {{kQ, 3}, {kK, 3}});
  const Size valueSize = resolver.unify("V's head size", {{kV, 3}});
  const Size group = heads.value / kvHeads.value;

  const auto mask = broadcastAxes(resolver, Slot::mask, std::array{batch, heads, queries, keys},
                                  "[batch, heads, queries, keys]");
  const auto sinks = broadcastAxes(resolver, Slot::sinks, std::array{heads}, "[heads]");
  const auto lengths = broadcastAxes(resolver, Slot::kvLengths, std::array{batch}, "[batch]");
  resolver.finish({batch, heads, queries, valueSize});

  LoopNest& nest = lowered.nest;
  nest.extents = {batch, kvHeads, group, queries, valueSize, keys};
  const auto add = [&](Operand operand, const QueryAxes& axes) {
    if (resolver.stored[operand.slot].present)
      nest.set(operand, viewByQueryHead(resolver, operand.slot, axes, group));
  };
  const Sizes& k = resolver.stored.k.strides;
  const Sizes& v = resolver.stored.v.strides;
  add(kQuery, {{{kQ, 0}, {kQ, 1}, {kQ, 2}, {}, {}}});
  nest.set(kKey, resolver.view(kK, {k[0], k[1], 0, 0, 0, k[2]}));
  nest.set(kValue, resolver.view(kV, {v[0], v[1], 0, 0, v[3], v[2]}));
  add(kMask, {mask[0], mask[1], mask[2], {}, mask[3]});
  add(kSinks, {{{}, sinks[0], {}, {}, {}}});
  add(kKvLengths, {lengths[0], {}, {}, {}, {}});
  add(kOut, {{{Slot::out, 0}, {Slot::out, 1}, {Slot::out, 2}, {Slot::out, 3}, {}}});

  const std::array headStrides{resolver.stored.q.strides[3], k[3], v[3]};
  nest[kQuery].innerSpan = spanOfHead(headSize, headStrides[0]);
  nest[kKey].innerSpan = spanOfHead(headSize, headStrides[1]);
  // Without an offset, positions count back from the end of the keys, which shaders add.
  const Size firstQuery = attention_.queryOffset ? Size::varying(*attention_.queryOffset)
                                                 : sizeLike(queries, -queries.value);
  nest.coordinates = {{{firstQuery, {0, 0, 0, 1, 0, 0}}, "query"},
                      {{0, {0, 0, 0, 0, 0, 1}}, "key"}};
  nest.attributes = std::make_shared<AttentionAttributes>(attention_, headStrides, keys);
  nest.precision.f16Inputs = attention_.precision.f16Inputs;
}

}  // namespace wgemm

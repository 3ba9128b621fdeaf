#include "attention/fields.h"

#include <cmath>

#include "support/names.h"

namespace wgemm {
namespace {

void checkHeads(Slot slot, const Tensor& tensor, std::string_view axes) {
  const std::vector<Dim>& shape = tensor.shape;
  const auto refuse = [&](std::string_view expected) {
    failInvalid("{}.shape is {}; expected {}", nameOf(slot), toString(shape), expected);
  };
  if (shape.size() != 4) refuse(fmt::format("4 axes: {}", axes));
  if (shape[1].varies || shape[3].varies) refuse("plain numbers for the heads and the head size");
  if (shape[1].max < 1) refuse("at least one head");
  if (shape[3].max < 1 || shape[3].max > kMaxHeadSize)
    refuse(fmt::format("a head size from 1 to {}", kMaxHeadSize));
  if (shape[2].max > kMaxPosition) refuse(fmt::format("a sequence of at most {}", kMaxPosition));
}

void checkInput(Slot slot, const Tensor& tensor) {
  const std::string_view type = nameOf(tensor.dtype);
  if (slot == Slot::kvLengths) {
    if (tensor.dtype != DType::i32) failInvalid("kvLengths.dtype is {}; expected i32", type);
  } else if (slot != Slot::mask || tensor.dtype != DType::u8) {
    checkFloat(slot, tensor.dtype, slot == Slot::mask ? ", or u8 for a boolean mask" : "");
  }
  checkLayout(slot, tensor);
  if (std::ranges::any_of(tensor.shape, &Dim::fromBuffer)) {
    failInvalid("{}.shape is {}; expected no lengthUpTo, as attention reads lengths from kvLengths",
                nameOf(slot), toString(tensor.shape));
  }
}

void checkSettings(const Attention& attention) {
  if (!std::isfinite(attention.scale.value_or(1)))
    failInvalid("scale is {}; expected a finite number", attention.scale.value_or(1));
  // A score over a far larger cap would underflow.
  if (attention.softcap != 0 && !(attention.softcap >= 1e-18F && attention.softcap <= 1e18F))
    failInvalid("softcap is {}; expected 1e-18 to 1e18, or 0 for none", attention.softcap);
  if (std::ranges::min(attention.window) < -1)
    failInvalid("window is {}; expected each to be 0 or more, or -1 for no bound",
                attention.window);
  const std::int64_t offset = attention.queryOffset.value_or(0);
  if (offset < -kMaxPosition || offset > kMaxPosition)
    failInvalid("queryOffset is {0}; expected -{1} to {1}", offset, kMaxPosition);
}

}  // namespace

Declaration declarationOf(const Attention& attention) {
  return {{.q = &attention.q,
           .k = &attention.k,
           .v = &attention.v,
           .mask = pointerTo(attention.mask),
           .sinks = pointerTo(attention.sinks),
           .kvLengths = pointerTo(attention.kvLengths)},
          &attention.out};
}

bool usesPositions(const Attention& attention) {
  return attention.causal || std::ranges::max(attention.window) >= 0;
}

void checkFields(const Attention& attention) {
  const Declaration declaration = declarationOf(attention);
  for (const Slot slot : kTensorSlots) {
    if (const Tensor* tensor = declaration.inputs[slot]) checkInput(slot, *tensor);
  }
  checkHeads(Slot::q, attention.q, "[batch, heads, queries, head size]");
  checkHeads(Slot::k, attention.k, "[batch, KV heads, keys, head size]");
  checkHeads(Slot::v, attention.v, "[batch, KV heads, keys, head size]");
  const std::int64_t heads = attention.q.shape[1].max;
  const std::int64_t kvHeads = attention.k.shape[1].max;
  if (heads % kvHeads != 0) {
    failInvalid(
        "q.shape is {} and k.shape is {}; expected k's {} heads to divide q's {}, on axis 1",
        toString(attention.q.shape), toString(attention.k.shape), kvHeads, heads);
  }
  if (attention.kvLengths && attention.kvLengths->sharesOutputBuffer)
    failInvalid("kvLengths.sharesOutputBuffer is set; expected the lengths in another buffer");
  checkFloat(Slot::out, declaration.outDType());
  checkLayout(attention.out, declaration.outDType());
  checkSettings(attention);
}

}  // namespace wgemm

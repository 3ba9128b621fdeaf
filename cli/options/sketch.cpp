#include "options/sketch.h"

#include "options/sketch_parts.h"
#include "problem/declaration.h"

namespace wgemm::cli {

Operands<Placement> Case::sizes() const {
  Operands<Placement> placements;
  for (const Slot slot : kTensorSlots) placements[slot].shape = operands[slot].shape;
  return placements;
}

void addSketches(const Command& command, Sketch& sketch) {
  sketching::addMatmul(command.subcommand("matmul", "A product of this size"), sketch);
  sketching::addIntegerMatmul(
      command.subcommand("matmul-integer", "A product of int8 or uint8, of this size"), sketch);
  sketching::addConv1d(command.subcommand("conv1d", "A convolution of signals of these sizes"),
                       sketch);
  sketching::addConv2d(command.subcommand("conv2d", "A convolution of images of these sizes"),
                       sketch);
  sketching::addConvTranspose(
      command.subcommand("conv-transpose", "A transposed convolution of these sizes"), sketch);
  sketching::addAttention(command.subcommand("attention", "Attention of these sizes"), sketch);
}

}  // namespace wgemm::cli

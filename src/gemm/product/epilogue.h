// out = activation(alpha * channelScale * sum + bias + beta * addend) * multiplier + residual
#pragma once

#include "kernels/shader_builder.h"

namespace wgemm {

/// Returns the attributes of a product's loop nest. Every such nest must have them.
std::shared_ptr<const Attributes> epilogueAttributes(const Epilogue& epilogue);

/// Returns what the loader must apply to a, if anything.
std::optional<InputActivation> inputActivationOf(const Epilogue& epilogue);

/// Whether some operand lies as a transposed convolution's output does.
bool hasInterleavedOperand(const LoopNest& product);

/// Makes the product store its bare sums.
void dropEpilogue(LoopNest& product);

/// Provides the functions of epilogue/term for an operand that has a value for each output, or
/// their stand-ins if the product lacks it.
void addTerm(ShaderBuilder& shader, const LoopNest& product, Operand operand, int run);

/// Provides `finish`, which applies the epilogue to `run` neighbouring sums and stores them.
void addEpilogue(ShaderBuilder& shader, const LoopNest& product, int run);

}  // namespace wgemm

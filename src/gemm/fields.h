// The fields that matrix products and convolutions have in common, and the checks on them.
#pragma once

#include "problem/declaration.h"

namespace wgemm {

Declaration declarationOf(const Matmul& matmul);
Declaration declarationOf(const Conv2d& conv);
/// The result is null for the operands that the problem lacks, and for the output.
Operands<const Tensor*> inputsOf(const Problem& problem);
const Output& outputOf(const Problem& problem);
const Epilogue& epilogueOf(const Problem& problem);

/// Throws unless each field is valid by itself. Lowering checks how they fit together.
void checkFields(const Problem& problem);

}  // namespace wgemm

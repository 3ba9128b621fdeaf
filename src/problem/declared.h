// What matrix products and convolutions declare alike, and the checks that need no sizes.
#pragma once

#include <string>

#include "wgemm/problem.h"

namespace wgemm {

/// Null for the operands that the problem lacks, and for the output.
Operands<const Tensor*> inputsOf(const Problem& problem);
const Output& outputOf(const Problem& problem);
const Epilogue& epilogueOf(const Problem& problem);

std::string toString(const std::vector<Dim>& dims);

/// Throws unless each field is valid by itself. Lowering checks how they fit together.
void checkFields(const Problem& problem);

}  // namespace wgemm

// The fields that matrix products and convolutions have in common, and the checks on them.
#pragma once

#include "gemm/lowering/convolution.h"
#include "problem/declaration.h"

namespace wgemm {

/// Takes any problem with an epilogue.
template <class Product>
Declaration declarationOf(const Product& product)
  requires requires { product.epilogue; }
{
  const Epilogue& epilogue = product.epilogue;
  return {{.a = &product.a,
           .b = &product.b,
           .bias = pointerTo(epilogue.bias),
           .addend = pointerTo(epilogue.addend),
           .channelScale = pointerTo(epilogue.channelScale),
           .slopes = pointerTo(epilogue.slopes),
           .multiplier = pointerTo(epilogue.multiplier),
           .residual = pointerTo(epilogue.residual)},
          &product.out};
}
Declaration declarationOf(const Matmul& matmul);
Declaration declarationOfGemm(const GemmProblem& problem);
const Epilogue& epilogueOf(const GemmProblem& problem);

/// Throws unless each field is valid by itself. Lowering checks how they fit together.
void checkFields(const GemmProblem& problem);

}  // namespace wgemm

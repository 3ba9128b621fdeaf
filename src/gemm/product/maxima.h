// The largest magnitude in each row of a and each column of b, which is an operand of its own.
// `Precision::splitF32` scales each such line by it, to bring it into f16's range.
#pragma once

#include "gemm/product/operands.h"

namespace wgemm {

/// Whether its factors are floats, and f16 cannot hold them both.
bool suitsHalves(const LoopNest& lowered);

constexpr Operand maximaOf(Operand factor) { return factor == kA ? kAMaxima : kBMaxima; }

/// Returns the temporary that holds the maxima. An axis that the factor ignores takes no room.
View temporaryMaxima(const LoopNest& product, Operand factor);
std::int64_t maximaBytes(const LoopNest& product, Operand factor, const Shape& extents);
/// Returns the nest of the pass that reads `factor` and writes `maxima`.
LoopNest maximaPass(LoopNest product, Operand factor, View maxima);

/// The same two, for the section of packed weights.
View packedMaxima(const LoopNest& lowered);
LoopNest packedMaximaPass(LoopNest lowered);

}  // namespace wgemm

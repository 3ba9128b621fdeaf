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

/// Return the sections of packed weights: their maxima, and the halves that halves/pack describes.
View packedMaxima(const LoopNest& lowered);
View packedHalves(const LoopNest& lowered);
/// Returns the nest of the pass that writes one of those.
LoopNest sectionPass(LoopNest lowered, Section section);

}  // namespace wgemm

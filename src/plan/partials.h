// A product whose sums go through scratch: one product writes the sums of each slice of k, and
// another adds them up in a fixed order and finishes them. No float atomics, so the bits repeat.
#pragma once

#include "problem/product.h"

namespace wgemm {

/// f32 sums in scratch for the outputs of `piece`, one dense set for each slice.
View partialsOf(const Product& piece, std::int64_t scratchOffset);

/// `piece` in up to `slices` slices, each a multiple of `step`, which write `partials` from
/// slice `first` on.
Product intoPartials(Product piece, View partials, std::int64_t first, const Size& slices,
                     int step);

/// Adds up `slices` partials and finishes them into the output of `piece`.
Product fromPartials(Product piece, const View& partials, const Size& slices);

/// `fromPartials` in two steps, for a bias or an addend that is in the output's buffer but too far
/// off to share a binding with it: the first finishes the sums in scratch, the second stores them.
Product finishInPlace(Product combine);
Product storeFinished(Product combine);

}  // namespace wgemm

// From a problem to a product. Nothing here chooses a kernel.
#pragma once

#include "problem/product.h"
#include "problem/resolver.h"

namespace wgemm {

/// Where `pack` puts each element of a constant b.
struct Packing {
  Sizes strides;  ///< For the axes of b's shape.
  std::int64_t bytes = 0;
};

struct Lowered {
  Product product;  ///< With one batch axis for each of the problem's; see `arrange`.
  Operands<StoredTensor> stored;
  std::optional<Packing> packing;
};

/// For a problem that has passed `checkFields`. `cap` bounds the sizes that `takeLargest` takes.
Lowered lower(const Problem& problem, const Operands<Placement>& placements, Missing missing,
              std::int64_t cap = kSaturated);

// The parts of `lower`.

void lowerMatmul(const Matmul& matmul, Resolver& resolver, Lowered& lowered);
void lowerConv2d(const Conv2d& conv, Resolver& resolver, Lowered& lowered);
/// Sets b and its scales and zero points, in a product whose extents are known.
void lowerQuantized(const Quantization& quantization, const Resolver& resolver, Product& product);

/// Lays b's axes out in `order`, outermost first, with the last `rowRank` forming a padded row.
Packing packWeights(const StoredTensor& b, const std::vector<std::size_t>& order,
                    std::size_t rowRank);
/// Whether packed weights of this type have k along their rows.
bool packsAlongK(DType dtype);
/// The copy that `pack` makes, as a product with no b.
Product packingCopy(const StoredTensor& b, const Packing& packing, std::int64_t byteOffset);

}  // namespace wgemm

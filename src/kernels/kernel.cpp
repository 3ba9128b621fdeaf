#include "kernels/kernel.h"

namespace wgemm {

std::int64_t flopsOf(const Geometry& geometry, const ProblemShape& extents) {
  return saturatingProduct(
      saturatingProduct(saturatingProduct(extents.batch, extents.m), extents.n),
      geometry.flopsPerPoint * extents.k);
}

std::int64_t workgroupCount(const Geometry& geometry, const ProblemShape& extents) {
  const std::int64_t tiles = saturatingProduct(
      extents.batch,
      saturatingProduct(ceilDiv(extents.m, geometry.m), ceilDiv(extents.n, geometry.n)));
  return geometry.perThread ? ceilDiv(tiles, geometry.threads) : tiles;
}

}  // namespace wgemm

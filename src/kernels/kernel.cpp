#include "kernels/kernel.h"

#include <algorithm>

#include "kernels/calibrated.h"
#include "kernels/platform.h"

namespace wgemm {

Target::Target(DeviceCaps deviceCaps, std::vector<Failure> known, const Calibration* calibration)
    : caps(std::move(deviceCaps)), profile(profileOf(caps)), failures(std::move(known)) {
  profile = withinCaps(std::move(profile), caps);
  if (calibration != nullptr) profile = calibrated(std::move(profile), *calibration);
  profile = onPlatform(std::move(profile), caps);
}

const Failure* Target::failure(std::string_view needs) const {
  const auto found = std::ranges::find(failures, needs, &Failure::needs);
  return found == failures.end() ? nullptr : &*found;
}

Extents extentsOf(const Product& product) {
  return {product.batch().value, product.m().value, product.n().value, product.k().value};
}

std::int64_t flopsOf(const Extents& extents) {
  return saturatingProduct(
      saturatingProduct(saturatingProduct(extents.batch, extents.m), extents.n), 2 * extents.k);
}

std::int64_t workgroupCount(const Geometry& geometry, const Extents& extents) {
  const std::int64_t tiles = saturatingProduct(
      extents.batch,
      saturatingProduct(ceilDiv(extents.m, geometry.m), ceilDiv(extents.n, geometry.n)));
  return geometry.perThread ? ceilDiv(tiles, geometry.threads) : tiles;
}

}  // namespace wgemm

#include "cost/memory_model.h"

#include <algorithm>
#include <cmath>

#include "kernels/loader.h"

namespace wgemm {
namespace {

/// A model reads each of its weights once in a run, so only small ones can stay in the cache.
constexpr double kLeastUncachedWeights = 1 << 20;
/// The rows of tiles that workgroups take together: `BAND` in the shaders.
constexpr double kBandRows = 8;
/// The time for each of `MemoryUse::streamedBytes`, relative to the bandwidth.
constexpr double kStreamedByte = 1.3;

}  // namespace

MemoryModel::MemoryModel(const Geometry& geometry, const OpCounts& counts, const MemoryUse& use,
                         const Coefficients& fit)
    : fit_(&fit),
      streamedBytes_(use.streamedBytes),
      tileM_(geometry.m),
      tileN_(geometry.n),
      outBytes_(use.outputBytes),
      storesPerSector_(std::min(counts.outputRun, use.storesPerQuad)) {
  for (const std::size_t index : {0U, 1U}) {
    const MemoryUse::Input& input = use.inputs[index];
    const double burst = counts.burstBytes[index];
    const double stepBytes = (index == 0 ? tileM_ : tileN_) * geometry.k * input.elementBytes;
    inputs_[index] = {input, 1 + fit.burstOverhead / burst, burst < kLookupBytes ? stepBytes : 0};
  }
}

Traffic MemoryModel::traffic(const ProblemShape& extents, double cacheBytes,
                             double workgroupsAtOnce) const {
  const Coefficients& fit = *fit_;
  const auto batch = static_cast<double>(extents.batch);
  const auto m = static_cast<double>(extents.m);
  const auto n = static_cast<double>(extents.n);
  const auto k = static_cast<double>(extents.k);
  const double oneB = n * k * inputs_[1].elementBytes;
  const std::array elements{(inputs_[0].isBatched ? batch : 1) * m * k,
                            (inputs_[1].isBatched ? batch : 1) * n * k, batch * m * n};
  const std::array bytes{elements[0] * inputs_[0].elementBytes,
                         elements[1] * inputs_[1].elementBytes};
  const double written = elements[2] * outBytes_;
  const bool overflows = bytes[0] + bytes[1] + written > cacheBytes;

  Traffic traffic;
  traffic.bytes = written * (fit.writtenByte + fit.narrowStore * (storesPerSector_ - 1));
  // In a misaligned row, the tiles on both sides of a seam write to the same sector.
  traffic.bytes += fit.seamBytes * (storesPerSector_ - 1) * batch * m * (std::ceil(n / tileN_) - 1);
  for (const std::size_t index : {0U, 1U}) {
    const Input& input = inputs_[index];
    const bool isColdWeights = input.isWeights && bytes[index] >= kLeastUncachedWeights;
    const bool isMissed = overflows || isColdWeights;
    traffic.bytes += bytes[index] * (isMissed ? fit.missedByte * input.waste : fit.cachedByte);
    traffic.misses.any = traffic.misses.any || isMissed;
    if (isColdWeights) traffic.misses.partialLineBytes += input.partialLineBytes;
  }
  for (const std::size_t index : {0U, 1U, 2U}) {
    if (streamedBytes_[index] == 0) continue;
    ++traffic.passes;
    traffic.passBytes += kStreamedByte * streamedBytes_[index] * elements[index];
  }
  // Each band of tiles reads b anew, unless it fits the cache.
  if (oneB > cacheBytes) {
    const double rowsAtOnce = std::max(kBandRows, workgroupsAtOnce / std::ceil(n / tileN_));
    const double bands = std::max(std::ceil(m / tileM_) / rowsAtOnce, 1.0);
    traffic.bytes += fit.missedByte * bytes[1] * (bands - 1);
  }
  return traffic;
}

}  // namespace wgemm

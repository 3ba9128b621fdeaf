#include "plan/packer.h"

#include "support/fail.h"

namespace wgemm {
namespace {

/// The result stays below 2^53, so that JavaScript can carry it.
std::int64_t fingerprintOf(const StoredTensor& b, const Packing& packing) {
  std::uint64_t hash = 0xcbf29ce484222325U + static_cast<std::uint64_t>(b.dtype);
  for (std::size_t axis = 0; axis < b.shape.size(); ++axis) {
    for (const Size& number : {b.shape[axis], packing.strides[axis]}) {
      hash = (hash ^ static_cast<std::uint64_t>(number.value)) * 0x9e3779b97f4a7c15U;
      hash ^= hash >> 29U;
    }
  }
  return static_cast<std::int64_t>(hash >> 12U) + 1;
}

}  // namespace

Packer::Packer(const Lowered& lowered, const Target& target, ShaderSet& shaders)
    : target_(&target),
      weights_(lowered.stored.b),
      packing_(lowered.packing.value()),
      fingerprint_(fingerprintOf(weights_, packing_)),
      candidate_(std::make_unique<Candidate>(
          Candidate{.kernel = packing_.kernel(), .baseName = "pack weights"})),
      // A copy can be cut down to single elements, so it always has a schedule.
      schedule_(Schedule::create({candidate_.get(), false, 0}, 0, nestsAt(0), target).value()) {
  schedule_.writeShaders(target, shaders);
}

MappedNests Packer::nestsAt(std::int64_t offset) const {
  return {packing_.nest(weights_, packing_, offset), candidate_->kernel->mapping()};
}

Stage Packer::stage(std::int64_t offset, std::int64_t bufferBytes) const {
  const Limits& limits = target_->caps.limits;
  if (packing_.bytes > limits.maxBufferSize) {
    fail(ErrorCode::limitExceeded, "the packed weights need {} bytes; maxBufferSize is {}",
         packing_.bytes, limits.maxBufferSize);
  }
  StageBuilder builder(*target_, {.b = bufferBytes, .out = packing_.bytes});
  if (weights_.bytes() > 0 && !schedule_.addDispatches(nestsAt(offset), 0, {}, *target_, builder)) {
    failToBind(limits);
  }
  const Size elements = packing_.bytes / bytesOf(weights_.dtype);
  return builder.finish("pack", {.dtype = weights_.dtype, .shape = {elements}, .strides = {1}});
}

}  // namespace wgemm

#include "plan/packer.h"

#include "kernels/parameters.h"
#include "support/fail.h"

namespace wgemm {

Packer::Packer(const Lowered& lowered, const Target& target, ShaderSet& shaders)
    : target_(&target), weights_(lowered.stored.b), packing_(lowered.packing.value()) {
  std::uint64_t hash = 0xcbf29ce484222325U + static_cast<std::uint64_t>(weights_.dtype);
  const auto mix = [&](const Size& number) {
    hash = (hash ^ static_cast<std::uint64_t>(number.value)) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29U;
  };
  for (std::size_t axis = 0; axis < weights_.shape.size(); ++axis) {
    mix(weights_.shape[axis]);
    mix(packing_.strides[axis]);
  }
  if (packing_.blockedPitch != 0) mix(packing_.blockedPitch);
  add({packing_.kernel(), "pack weights", packing_.nest(weights_, packing_, 0)}, shaders);
  if (packing_.sections != nullptr) {
    for (Packing::Step& section : packing_.sections(lowered.nest)) {
      forEachParameterWord(section.nest, 0, mix);
      add(std::move(section), shaders);
    }
  }
  // It stays below 2^53, so that JavaScript can carry it.
  fingerprint_ = static_cast<std::int64_t>(hash >> 12U) + 1;
}

void Packer::add(Packing::Step step, ShaderSet& shaders) {
  auto candidate = std::make_unique<Candidate>(
      Candidate{.kernel = step.kernel, .baseName = std::string(step.label)});
  if (!steps_.empty()) candidate->ownNeeds = Packing::kSectionNeeds;
  // A copy can be cut down to single elements, and sections are added only if they need no cut.
  Schedule schedule = Schedule::create({candidate.get(), false, 0}, 0,
                                       {step.nest, step.kernel->mapping()}, *target_)
                          .value();
  schedule.writeShaders(*target_, shaders);
  steps_.push_back({std::move(step.nest), std::move(candidate), std::move(schedule)});
}

Stage Packer::stage(std::int64_t offset, std::int64_t bufferBytes) const {
  const Limits& limits = target_->caps.limits;
  if (packing_.bytes > limits.maxBufferSize) {
    fail(ErrorCode::limitExceeded, "the packed weights need {} bytes; maxBufferSize is {}",
         packing_.bytes, limits.maxBufferSize);
  }
  StageBuilder builder(*target_, {.b = bufferBytes, .out = packing_.bytes});
  for (const Step& step : steps_) {
    const MappedNests nests(
        &step == steps_.data() ? packing_.nest(weights_, packing_, offset) : step.nest,
        step.schedule.kernel().mapping());
    if (weights_.bytes() > 0 && !step.schedule.addDispatches(nests, 0, {}, *target_, builder))
      failToBind(limits);
  }
  const Size elements = packing_.bytes / bytesOf(weights_.dtype);
  return builder.finish("pack", {.dtype = weights_.dtype, .shape = {elements}, .strides = {1}});
}

}  // namespace wgemm

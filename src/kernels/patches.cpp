// The part of `ShaderBuilder` that tells a shader of a convolution's patches and phases.
#include "kernels/shader_builder.h"
#include "support/fail.h"

namespace wgemm {
namespace {

/// Returns the x for which `value * x` leaves 1 modulo `modulus`. The two must share no factor.
std::int64_t inverseOf(std::int64_t value, std::int64_t modulus) {
  std::int64_t inverse = 0;
  while (value * inverse % modulus != 1 % modulus) ++inverse;
  return inverse;
}

}  // namespace

void ShaderBuilder::addPatches() {
  const Phases* phases = nest_->phases();
  const bool isUneven = phases != nullptr && phases->isUneven();
  flag("HAS_PHASES", phases != nullptr && phases->count() > 1);
  if (!isUneven) include("common/whole_k");
  if (!nest_->im2col) return;

  const Im2col& im2col = *nest_->im2col;
  for (const auto& [name, axis] :
       {std::pair("ROW", &im2col.rows), std::pair("COLUMN", &im2col.columns)}) {
    constant(fmt::format("{}_TAPS", name), axis->taps);
    constant(fmt::format("{}_STRIDE", name), axis->stride);
    constant(fmt::format("{}_DILATION", name), axis->dilation);
    flag(fmt::format("{}_PADDED", name), axis->padded);
  }
  constant("CHANNELS", im2col.channels);
  flag("CHANNELS_LAST", im2col.channelsLast);
  flag("IMAGES_STACKED", !im2col.stackedImages.is(1));
  flag("UNEVEN_PHASES", isUneven);
  include("common/origin", "pixel");
  include("address/pixels");
  include(isUneven ? "address/uneven_taps" : "address/taps");
  if (phases != nullptr) addPhases(*phases);
  include(phases != nullptr ? "address/phases" : "address/no_phases");
}

void ShaderBuilder::addPhases(const Phases& phases) {
  for (const auto& [name, axis] :
       {std::pair("ROW", &phases.rows), std::pair("COLUMN", &phases.columns)}) {
    const std::int64_t period = axis->period();
    constant(fmt::format("{}_PHASES", name), axis->count);
    constant(fmt::format("{}_PERIOD", name), period);
    constant(fmt::format("{}_INVERSE", name),
             inverseOf(axis->dilation / (axis->count / period), period));
    constant(fmt::format("{}_ALL_TAPS", name), axis->taps);
    constant(fmt::format("{}_CROP", name), axis->padBefore);
  }
  include("common/origin", "phase");
}

void ShaderBuilder::addAddresses(Operand operand) {
  const View& view = (*nest_)[operand];
  if (view.isBlocked) constant("BLOCKED_SIDES", view.pairStride ? 2 : 1);
  include(nest_->isImage(operand)         ? "address/image"
          : view.isBlocked                ? "address/blocked"
          : nest_->isPhaseFilter(operand) ? "address/phase_filter"
                                          : address,
          operand.name);
}

}  // namespace wgemm

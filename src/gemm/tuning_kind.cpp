// A product's part of the key of tuning entries, such as "f16 along k, f16 along n, to f16". Stored
// tables hold these words, so they are fixed: see docs/stability.md.
#include "gemm/gemm.h"
#include "gemm/product/operands.h"
#include "kernels/loader.h"
#include "support/fail.h"

namespace wgemm {
namespace {

std::string kindOf(const LoopNest& product, Operand operand) {
  const std::string_view format = product[operand].format->name;
  // A format that holds its own scales is told apart by its name alone.
  if (product[operand].format->scales == Scales::inBlock) return std::string(format);
  if (product.isQuantized(operand))
    return fmt::format("{}/{} with {} scales", format, product[kScales].kBlock,
                       product[kScales].format->name);
  const Loader loader = chooseLoader(product, operand);
  std::string kind = fmt::format("{} along {}", format,
                                 loader.alongK   ? 'k'
                                 : operand == kA ? 'm'
                                                 : 'n');
  if (loader.gathers()) {
    kind += " gathered";
  } else if (loader.word != Word::vec4) {
    kind += " unaligned";
  }
  if (product[operand].isBlocked) kind += " in blocks";
  if (product.isActivated(operand)) kind += " activated";
  if (product.isPhaseFilter(operand)) {
    const Phases& phases = *product.phases();
    return fmt::format("{} in {}x{} phases", kind, phases.rows.count, phases.columns.count);
  }
  if (!product.isImage(operand)) return kind;
  const Im2col& im2col = product.im2col.value();
  return fmt::format("{} in patches of {}x{} every {}x{}", kind, im2col.rows.taps,
                     im2col.columns.taps, im2col.rows.stride, im2col.columns.stride);
}

}  // namespace

std::string Gemm::tuningKind(const LoopNest& canonical) const {
  return fmt::format(
      "{}, {}, to {}{}{}{}{}{}{}", kindOf(canonical, kA), kindOf(canonical, kB),
      canonical[kOut].format->name, canonical.precision.f16Inputs ? ", f16 inputs" : "",
      canonical.precision.f16Sums ? ", f16 sums" : "",
      canonical.precision.int8Inputs ? ", int8 inputs" : "", isGated(canonical) ? ", gated" : "",
      canonical.precision.splitF32 ? ", split f32" : "",
      canonical.precision.winograd ? ", winograd" : "");
}

}  // namespace wgemm

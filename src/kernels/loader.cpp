#include "kernels/loader.h"

#include <algorithm>
#include <numeric>

namespace wgemm {
namespace {

std::int64_t alignedBytes(std::int64_t elements, int bits) {
  // The greatest common divisor with a power of two is the lowest bit that is set in either.
  const std::int64_t either = elements | (128 / bits);
  return (either & -either) * bits / 8;
}

/// Whether neighbours along k are neighbours in memory, for at least `run` of them.
bool isDenseAlongK(const LoopNest& nest, Operand operand, int run) {
  const bool isImage = nest.isImage(operand);
  if (!isImage && !nest.isPhaseFilter(operand)) return nest[operand].strides[nest.kAxis()].is(1);
  // A run must stay within one tap, whose pixel is either inside the image or not.
  const Im2col& im2col = *nest.im2col;
  const Size& pitch = isImage ? im2col.channelPitch : nest.phases()->channelPitch;
  return im2col.channelsLast && pitch.is(1) && im2col.channels % run == 0;
}

/// Counts the instructions with which a loader activates one element.
double activationInstructions(const LoopNest& nest, Operand operand) {
  if (!nest.isActivated(operand)) return 0;
  return nest.inputActivation->activation <= Activation::clip ? 5 : 20;
}

bool runsAlongK(const LoopNest& nest, Operand operand) {
  if (nest.isImage(operand))
    return !nest.im2col->columns.pitch.is(1) || nest.im2col->channelPitch.is(1);
  return isDenseAlongK(nest, operand, 1) || !nest[operand].strides[nest.outerAxis(operand)].is(1);
}

bool isContiguous(const LoopNest& nest, Operand operand, bool alongK, int run) {
  if (alongK) return isDenseAlongK(nest, operand, run);
  const View& view = nest[operand];
  return !nest.isImage(operand) && !view.pairStride && view.strides[nest.outerAxis(operand)].is(1);
}

Loader blockLoader(const LoopNest& nest, Operand operand, int wantedRun) {
  const Format& format = *nest[operand].format;
  const BlockLayout& layout = *format.layout;
  // Two groups of a large block share the reads of their scales.
  const int run = std::clamp(wantedRun, 8, std::min(2 * layout.group, format.blockSize));
  const std::int64_t start =
      std::min(alignmentOf(nest, operand, nest.kAxis()).begin, alignedBytes(format.blockBytes, 8));
  Loader loader{.kind = Loader::Kind::quantized,
                .run = run,
                .word = Alignment{start, start}.widest(run),
                .startBytes = static_cast<int>(std::min<std::int64_t>(start, 4)),
                .bytes = format.bytesPerElement(),
                .pitch = format.bytesPerElement()};
  const double words = blockRunWords(format, loader);
  loader.reads = words / (loader.word == Word::vec4 ? 4 : loader.word == Word::vec2 ? 2 : 1);
  loader.instructions = 2.6 + layout.instructions +
                        (layout.hasMinimums ? 24.0 : 12.0) / std::min(run, layout.group) +
                        (8 + 3 * loader.reads) / run;
  loader.registers = words / run;
  return loader;
}

/// Bytes are multiplied in fours along k, so they always run that way.
Loader byteLoader(const LoopNest& nest, Operand operand) {
  constexpr int kRun = 16;
  if (!nest[operand].strides[nest.kAxis()].is(1)) {
    return {.kind = Loader::Kind::gatheredBytes,
            .run = kRun,
            .instructions = 7,
            .bytes = 1,
            .pitch = kLookupBytes,
            .reads = kRun,
            .registers = 1};
  }
  const Alignment alignment = alignmentOf(nest, operand, nest.kAxis());
  const Word word = alignment.widest(kRun);
  const bool shifts = alignment.begin < 4;
  const double reads = word == Word::vec4 ? 1 : word == Word::vec2 ? 2 : shifts ? 5 : 4;
  return {.kind = Loader::Kind::bytes,
          .run = kRun,
          .word = word,
          .startBytes = static_cast<int>(std::min<std::int64_t>(alignment.begin, 4)),
          .instructions = (4 * reads + (shifts ? 16 : 0)) / kRun,
          .bytes = 1,
          .pitch = 1,
          .reads = reads,
          .registers = shifts ? 0.375 : 0.25};
}

Loader quantizedLoader(const LoopNest& nest, Operand operand, int wantedRun) {
  const Format& format = *nest[operand].format;
  if (format.layout != nullptr) return blockLoader(nest, operand, wantedRun);
  const int bits = format.runBits();
  const auto block = static_cast<int>(nest.scaleBlock(operand));
  // A run is at least a whole word, and the eight values that `x_halves` gives.
  const int run = std::clamp(wantedRun, std::max(8, 32 / bits), std::min({block, 128 / bits, 32}));
  return {.kind = Loader::Kind::quantized,
          .run = run,
          .word = alignmentOf(nest, operand, nest.kAxis()).widest(run * bits / 8),
          .instructions = 2.6 + 20.0 / run,
          .bytes = format.bytesPerElement() + (format.scales == Scales::separate ? 2.0 / block : 0),
          .pitch = format.bytesPerElement(),
          .reads = 2,
          .registers = format.bytesPerElement() / 4 + 2.0 / run};
}

Loader gatherLoader(const LoopNest& nest, Operand operand, bool alongK, int run) {
  const double bytes = nest[operand].bits() / 8.0;
  const Size& stride = nest[operand].strides[alongK ? nest.kAxis() : nest.outerAxis(operand)];
  return {.kind = Loader::Kind::gather,
          .alongK = alongK,
          .run = run,
          .instructions = (nest.isImage(operand) || nest.isPhaseFilter(operand) ? 12.0 : 5.0) +
                          activationInstructions(nest, operand),
          .bytes = bytes,
          .pitch = nest.isImage(operand) || stride.is(1) ? bytes : kLookupBytes,
          .reads = static_cast<double>(run),
          .registers = 1.5};
}

}  // namespace

double Loader::lookups(int abreast) const {
  constexpr int kSubgroup = 32;
  return reads * std::clamp(run * pitch / kLookupBytes, 1.0 / std::min(abreast, kSubgroup), 1.0);
}

Word Alignment::widest(std::int64_t mostBytes) const {
  const std::int64_t bytes = std::min({begin, end, mostBytes});
  if (bytes >= 16) return Word::vec4;
  return bytes >= 8 ? Word::vec2 : Word::word;
}

Alignment alignmentOf(const LoopNest& nest, Operand operand, std::size_t axis) {
  const View& view = nest[operand];
  std::int64_t begin = view.offset.factor;
  for (std::size_t other = 0; other < view.strides.size(); ++other) {
    if (other != axis) begin = std::gcd(begin, view.strides[other].factor);
  }
  if (view.pairStride) begin = std::gcd(begin, view.pairStride->factor);
  std::int64_t length = nest.extents[axis].factor;
  if (const std::int64_t steps = nest.stepsPerStride(view, axis); steps > 1) {
    length = (length % steps == 0 ? length / steps : 1) * view.strides[axis].factor;
  }
  if (nest.isImage(operand)) {
    const Im2col& im2col = *nest.im2col;
    begin = std::gcd(begin, std::gcd(im2col.rows.pitch.factor, im2col.columns.pitch.factor));
    if (axis == nest.kAxis()) length = im2col.channels;
  } else if (nest.isPhaseFilter(operand)) {
    const Phases& phases = *nest.phases();
    begin = std::gcd(begin, std::gcd(phases.rows.tapPitch.factor, phases.columns.tapPitch.factor));
    if (axis == nest.kAxis()) {
      length = nest.im2col->channels;
    } else {
      begin = std::gcd(begin, phases.channelPitch.factor);
    }
  } else if (const auto& pitches = view.pixelPitches) {
    begin = std::gcd(begin, std::gcd(pitches->front().factor, pitches->back().factor));
  }
  return {alignedBytes(begin, view.bits()),
          std::max(alignedBytes(length, view.bits()), alignedBytes(view.padding, view.bits()))};
}

int storesPerQuad(const LoopNest& nest) {
  if (nest[kOut].pixelPitches && !nest[kOut].strides[nest.nAxis()].is(1)) return 4;
  const Alignment alignment = alignmentOf(nest, kOut, nest.nAxis());
  const auto storeBytes = static_cast<int>(std::min(alignment.begin, alignment.end));
  return std::max(nest[kOut].bits() / 2 / storeBytes, 1);
}

Loader chooseLoader(const LoopNest& nest, Operand operand, const LoaderRequest& request) {
  if (nest.isQuantized(operand)) return quantizedLoader(nest, operand, request.codesRun);
  if (nest[operand].format->isByte()) return byteLoader(nest, operand);

  const int bits = nest[operand].bits();
  const bool alongK = request.mustRunAlongK || runsAlongK(nest, operand);
  const int run = std::max(request.leastRun, 128 / bits);
  if (!isContiguous(nest, operand, alongK, run)) {
    return gatherLoader(nest, operand, alongK, request.leastRun);
  }
  const Alignment alignment =
      alignmentOf(nest, operand, alongK ? nest.kAxis() : nest.outerAxis(operand));
  const Word word = alignment.widest(16);
  const bool startsOnWords = alignment.begin >= 4;
  const double reads = word == Word::vec4 ? 1 : word == Word::vec2 ? 2 : 4;
  const double perVector = 4 * reads + (startsOnWords ? 0 : 12) + (nest.isImage(operand) ? 10 : 0);
  return {.kind = Loader::Kind::contiguous,
          .alongK = alongK,
          .run = run,
          .word = word,
          .startsOnWords = startsOnWords,
          .isBlocked = nest[operand].isBlocked,
          .instructions = perVector * bits / 128 + activationInstructions(nest, operand),
          .bytes = bits / 8.0,
          .pitch = bits / 8.0,
          .reads = run * bits / 128.0 * reads + (startsOnWords ? 0 : 1),
          .registers = bits / 32.0 * (startsOnWords ? 1 : 1.5)};
}

int blockRunWords(const Format& format, const Loader& loader) {
  // The longest runs of 4-bit codes use both nibbles of their bytes.
  const int codeBytes = std::min({loader.run, format.blockBytes / 16 * 16, 32});
  const int spare = loader.startBytes < 4 ? 2 : 0;
  return format.layout->planes * (codeBytes / 4 + spare) + (format.blockSize > 32 ? 4 : 2);
}

Loader plainLoader(const LoopNest& nest, Operand operand) {
  if (!nest.isQuantized(operand)) return gatherLoader(nest, operand, true, 4);
  Loader loader = quantizedLoader(nest, operand, 8);
  loader.word = Word::word;
  loader.instructions = 20;
  return loader;
}

}  // namespace wgemm

#include "gemm/product/realign.h"

#include "gemm/product/epilogue.h"
#include "gemm/product/mappings.h"

namespace wgemm {
namespace {

/// Whether a copy with its channels last would let the image be read in runs along k.
bool hasPlanes(const Im2col& im2col) {
  return !im2col.channelPitch.is(1) && im2col.channels % 8 == 0 && im2col.channels > 0 &&
         im2col.stackedImages.is(1);
}

/// Whether it is a filter whose k must follow that of such a copy. A transposed filter has an
/// address for each tap, and so takes any order.
bool isReorderedFilter(const LoopNest& plain, Operand operand) {
  const std::optional<Im2col>& im2col = plain.im2col;
  return im2col && !plain.isImage(operand) && hasPlanes(*im2col) && !im2col->channelsLast &&
         !im2col->phases && im2col->rows.taps * im2col->columns.taps > 1;
}

/// Returns the axis that an operand's rows run along, and the axis across them.
std::pair<std::size_t, std::size_t> axesOf(const LoopNest& plain, Operand operand) {
  const std::size_t outer = plain.outerAxis(operand);
  const Sizes& strides = plain[operand].strides;
  if (isReorderedFilter(plain, operand)) return {plain.kAxis(), outer};
  // Bytes are multiplied in fours along k, so their copies run that way whatever the source does.
  if (strides[outer].is(1) && !strides[plain.kAxis()].is(1) && !sumsIntegers(plain))
    return {outer, plain.kAxis()};
  return {plain.kAxis(), outer};
}

/// Long rows start on a cache line. That would waste much on short ones, which start on 16 bytes.
Size padded(const Size& length, int bits) {
  const std::int64_t perVector = 128 / bits;
  if (!length.fixed()) return Size::varying(roundUp(length.value, perVector), perVector);
  return roundUp(length.value, length.value > 64 * perVector ? 8 * perVector : perVector);
}

/// Gives the copy dense strides along the batch axes that the source depends on.
void addBatchStrides(const LoopNest& plain, const View& source, Size stride, View& copy) {
  for (std::size_t axis = plain.batchRank(); axis-- > 0;) {
    if (source.strides[axis].is(0)) continue;
    copy.strides[axis] = stride;
    stride = stride * plain.extents[axis];
  }
}

/// Sets the pitches of the copy, and returns the size of one of its images.
Size interleaveChannels(Im2col& im2col) {
  im2col.channelsLast = true;
  im2col.channelPitch = 1;
  im2col.columns.pitch = im2col.channels;
  im2col.rows.pitch = im2col.columns.input * im2col.channels;
  return im2col.rows.input * im2col.rows.pitch;
}

}  // namespace

bool isMisaligned(const LoopNest& plain, Operand operand) {
  if (plain.isImage(operand)) return hasPlanes(*plain.im2col);
  if (isReorderedFilter(plain, operand)) return true;
  if (plain.isPhaseFilter(operand) || plain.isQuantized(operand)) return false;
  const View& view = plain[operand];
  if (view.pairStride || view.partRows != 0) return false;
  const std::size_t line = axesOf(plain, operand).first;
  if (view.strides[line].is(0)) return false;
  const std::int64_t perVector = 128 / view.bits();
  bool aligned = view.strides[line].is(1) && view.offset.multipleOf(perVector) &&
                 (plain.extents[line].multipleOf(perVector) || view.padding % perVector == 0);
  for (std::size_t axis = 0; axis < view.strides.size(); ++axis) {
    aligned = aligned && (axis == line || view.strides[axis].multipleOf(perVector));
  }
  return !aligned;
}

bool hasMisalignedOperand(LoopNest lowered) {
  kPlain.apply(lowered);
  return isMisaligned(lowered, kA) || isMisaligned(lowered, kB);
}

void realign(LoopNest& plain) {
  // The image goes last, since its layout decides whether the filter is copied.
  for (const Operand operand : plain.isImage(kA) ? std::array{kB, kA} : std::array{kA, kB}) {
    if (!isMisaligned(plain, operand)) continue;
    const View& source = plain[operand];
    View copy = temporaryView(operand == kA ? "realigned a" : "realigned b", *source.format,
                              Sizes(source.strides.size()));
    copy.padding = 128 / source.bits();
    if (plain.isImage(operand)) {
      addBatchStrides(plain, source, interleaveChannels(*plain.im2col), copy);
    } else {
      const auto [line, across] = axesOf(plain, operand);
      const Size pitch = padded(plain.extents[line], source.bits());
      const bool hasRows = !source.strides[across].is(0);
      copy.strides[line] = 1;
      copy.strides[across] = hasRows ? pitch : 0;
      addBatchStrides(plain, source, hasRows ? pitch * plain.extents[across] : pitch, copy);
    }
    plain.set(operand, std::move(copy));
  }
}

LoopNest realigningCopy(const LoopNest& plain, const LoopNest& realigned, Operand operand) {
  View source = plain[operand];
  View destination = realigned[operand];
  source.strides.clear();
  destination.strides.clear();

  LoopNest copy;
  dropEpilogue(copy);
  const auto addLoop = [&](const Size& extent, const Size& from, const Size& to) {
    copy.extents.push_back(extent);
    source.strides.push_back(from);
    destination.strides.push_back(to);
  };
  const auto addAxis = [&](std::size_t axis) {
    const Size& stride = plain[operand].strides[axis];
    addLoop(stride.is(0) ? 1 : plain.extents[axis], stride, realigned[operand].strides[axis]);
  };
  for (std::size_t axis = 0; axis < plain.batchRank(); ++axis) addAxis(axis);
  // A subgroup takes a few channels of a few pixels or taps, so that it uses most of each sector on
  // both sides.
  const auto interleave = [&](const Size& channelPitch, const Size& count, const Size& pitch) {
    const std::int64_t channels = plain.im2col.value().channels;
    const std::int64_t abreast = std::gcd(channels, 16);
    addLoop(channels / abreast, channelPitch * abreast, abreast);
    addLoop(count, pitch, channels);
    addLoop(abreast, channelPitch, 1);
  };
  if (plain.isImage(operand)) {
    const Im2col& from = *plain.im2col;
    addLoop(from.rows.input, from.rows.pitch, realigned.im2col.value().rows.pitch);
    interleave(from.channelPitch, from.columns.input, from.columns.pitch);
  } else if (isReorderedFilter(plain, operand)) {
    const std::int64_t taps = plain.im2col->rows.taps * plain.im2col->columns.taps;
    const Size& step = plain[operand].strides.back();
    addAxis(plain.outerAxis(operand));
    interleave(step * taps, taps, step);
  } else {
    const auto [line, across] = axesOf(plain, operand);
    addAxis(across);
    addAxis(line);
  }
  addLoop(1, 0, 0);
  copy.set(kA, std::move(source));
  copy.set(kOut, std::move(destination));
  return copy;
}

}  // namespace wgemm

#include "plan/placement.h"

#include <algorithm>

#include "support/names.h"
#include "support/sort.h"

namespace wgemm {
namespace {

void checkDistinctElements(const StoredTensor& out) {
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  axes.reserve(out.shape.size());
  for (std::size_t axis = 0; axis < out.shape.size(); ++axis) {
    if (out.shape[axis].value == 0) return;
    if (out.shape[axis].value > 1)
      axes.emplace_back(out.strides[axis].value, out.shape[axis].value);
  }
  sortBy(axes);
  std::int64_t covered = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < covered) {
      failInvalid(
          "out.strides is {} for the shape {}; expected strides under which no two outputs "
          "interleave or coincide",
          valuesOf(out.strides), valuesOf(out.shape));
    }
    covered = saturatingSum(covered, saturatingProduct(extent - 1, stride));
  }
}

/// Whether each output's element of the input is the very one that it overwrites.
bool isInPlace(const LoopNest& nest, Operand operand) {
  const View& input = nest[operand];
  const View& out = nest[kOut];
  for (std::size_t axis = 0; axis < nest.kAxis(); ++axis) {
    if (nest.extents[axis].value > 1 && input.strides[axis].value != out.strides[axis].value)
      return false;
  }
  if (const Phases* phases = nest.phases()) {
    for (const auto& [axis, outputs] :
         {std::pair(0U, phases->rows.outputs), std::pair(1U, phases->columns.outputs)}) {
      const auto pitchOf = [at = axis](const View& view) {
        return view.pixelPitches ? (*view.pixelPitches)[at].value : 0;
      };
      if (outputs.value > 1 && pitchOf(input) != pitchOf(out)) return false;
    }
  }
  // A gated layer's addend has twice the output's columns.
  const bool hasSameColumns = !out.pairStride || (input.pairStride && input.pairStride->is(0));
  return hasSameColumns && input.format == out.format && input.offset.value == out.offset.value;
}

void checkSharing(const Lowered& lowered, const Operands<Placement>& placements, Operand operand) {
  const Slot slot = operand.slot;
  const Placement& input = placements[slot];
  const Placement& out = placements.out;
  const bool shares = input.buffer == out.buffer;
  if (!shares && !lowered.stored[slot].sharesOutputBuffer) return;
  const std::int64_t inputEnd = input.offset + lowered.stored[slot].bytes();
  const std::int64_t outEnd = out.offset + lowered.stored.out.bytes();
  if (inputEnd == input.offset || outEnd == out.offset) return;

  const bool overlaps = shares && input.offset < outEnd && out.offset < inputEnd;
  if (overlaps && !(operand.allowsInPlace && isInPlace(lowered.nest, operand))) {
    failInvalid("{} (bytes {} to {}) overlaps out (bytes {} to {}); expected them apart{}",
                nameOf(slot), input.offset, inputEnd, out.offset, outEnd,
                lowered.stored.a.present
                    ? ", or an addend, multiplier or residual that is exactly the output"
                    : "");
  }
  if (shares != lowered.stored[slot].sharesOutputBuffer) {
    failInvalid("{0} is in {1}; expected the problem to have {0}.sharesOutputBuffer {2}",
                nameOf(slot), shares ? "the output's buffer" : "another buffer than the output",
                shares);
  }
}

void checkSize(std::string_view name, const auto& placement, std::int64_t bytes) {
  if (placement.size < bytes)
    failInvalid("{}.size is {}; expected at least {} bytes", name, placement.size, bytes);
  if (placement.size > placement.bufferBytes - placement.offset) {
    failInvalid("{}.size is {} at offset {}; expected it to end within the buffer's {} bytes", name,
                placement.size, placement.offset, placement.bufferBytes);
  }
}

/// Takes a `Placement`, or one of its parts.
void checkBuffer(std::string_view name, const auto& placement, std::int64_t bytes,
                 std::int64_t alignment, bool isTensor) {
  if (bytes == 0) return;
  if (placement.buffer == 0)
    failInvalid("{}.buffer is missing; expected one of {} bytes", name, bytes);
  if (!placement.storageUsage)
    failInvalid("{}.buffer lacks STORAGE usage; expected it to have it", name);
  if (placement.offset < 0 || placement.offset % alignment != 0) {
    failInvalid("{}.offset is {}; expected a multiple of {}{}", name, placement.offset, alignment,
                isTensor ? ", or a problem that declares a smaller alignment" : "");
  }
  if (placement.size != -1) checkSize(name, placement, bytes);
  const std::int64_t end = roundUp(std::min(placement.offset, kSaturated) + bytes, 4);
  if (end > placement.bufferBytes) {
    failInvalid("{}.buffer has {} bytes; expected at least {}, for {} bytes at offset {}", name,
                placement.bufferBytes, end, bytes, placement.offset);
  }
}

void checkIsNoList(Slot slot, const Placement& placement) {
  if (placement.parts.empty()) return;
  failInvalid("{} is a list of {}; expected one buffer, as {}", nameOf(slot),
              placement.parts.size(),
              slot == Slot::b ? "the problem has no rowsPerBuffer" : "only b can have several");
}

void checkParts(const StoredTensor& b, const Operands<Placement>& placements) {
  const std::vector<ByteRange> ranges = b.parts();
  const Placement& given = placements.b;
  if (given.buffer != 0 || given.parts.size() != ranges.size()) {
    failInvalid("b is {}; expected a list of {}, for {} rows with a rowsPerBuffer of {}",
                given.buffer != 0 ? "one buffer" : fmt::format("a list of {}", given.parts.size()),
                ranges.size(), b.shape[0].value, b.partRows);
  }
  if (given.offset != 0 || given.size != -1) {
    failInvalid("b.{} is {} beside a list of buffers; expected each of them to have its own",
                given.offset != 0 ? "offset" : "size",
                given.offset != 0 ? given.offset : given.size);
  }
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const Placement::Part& part = given.parts[index];
    checkBuffer(fmt::format("b[{}]", index), part, ranges[index].size(), b.alignment, true);
    if (part.buffer != 0 && part.buffer == placements.out.buffer)
      failInvalid("b[{}] is in the output's buffer; expected it in another", index);
  }
}

/// Returns the bytes of the first part, which is the largest.
std::int64_t largestPartBytes(const StoredTensor& b, const Limits& limits) {
  const std::vector<ByteRange> parts = b.parts();
  const std::int64_t bytes = parts.empty() ? 0 : roundUp(parts.front().size(), 4);
  if (bytes <= limits.maxBufferSize) return bytes;
  fail(ErrorCode::limitExceeded,
       "b[0] needs {}{} bytes with a rowsPerBuffer of {}; maxBufferSize is {}",
       bytes >= kSaturated ? "over " : "", bytes, b.partRows, limits.maxBufferSize);
}

}  // namespace

Operands<Placement> sizesOnly(const Operands<Placement>& placements) {
  Operands<Placement> sizes;
  for (const Slot slot : kTensorSlots) {
    sizes[slot] = {.shape = placements[slot].shape, .strides = placements[slot].strides};
  }
  return sizes;
}

Operands<std::int64_t> neededBytes(const Lowered& lowered, const Limits& limits) {
  Operands<std::int64_t> needed;
  for (const Slot slot : kDataSlots) {
    const StoredTensor& operand = lowered.stored[slot];
    if (!operand.present) continue;
    needed[slot] =
        operand.partRows != 0 ? largestPartBytes(operand, limits) : roundUp(lowered.bytes(slot), 4);
    if (needed[slot] > limits.maxBufferSize) {
      fail(ErrorCode::limitExceeded, "{} ({} {}) needs {}{} bytes; maxBufferSize is {}{}",
           nameOf(slot), nameOf(operand.dtype), valuesOf(operand.shape),
           needed[slot] >= kSaturated ? "over " : "", needed[slot], limits.maxBufferSize,
           slot == Slot::b ? "; with rowsPerBuffer, a matmul's b of N rows can be several buffers"
                           : "");
    }
  }
  checkDistinctElements(lowered.stored.out);
  return needed;
}

void checkPlacement(Slot slot, const Placement& placement, std::int64_t bytes,
                    std::int64_t alignment) {
  checkIsNoList(slot, placement);
  checkBuffer(nameOf(slot), placement, bytes, alignment,
              slot != Slot::scratch && slot != Slot::length);
}

void checkPlacements(const Lowered& lowered, const Operands<Placement>& placements,
                     std::int64_t packing) {
  if (placements.b.packing != packing) {
    failInvalid("b is {}; expected {}",
                placements.b.packing == 0 ? "a plain buffer"
                                          : "packed weights of another type, shape or use",
                packing == 0 ? "a plain buffer, as constantB is not set"
                             : "what pack returns for this problem");
  }
  const std::span<const Operand> operands = lowered.nest.operands();
  for (const Slot slot : kDataSlots) {
    if (!lowered.stored[slot].present && placements[slot].buffer != 0) {
      failInvalid("{} is given at bind; expected none, as the problem has none", nameOf(slot));
    }
    if (lowered.stored[slot].partRows != 0) {
      checkParts(lowered.stored[slot], placements);
      continue;
    }
    checkIsNoList(slot, placements[slot]);
    const bool isWithOutput = placements[slot].buffer == placements.out.buffer;
    if (lowered.isPacked(slot) &&
        (placements.b.offset != 0 || (isWithOutput && placements.b.buffer != 0))) {
      failInvalid(
          "b's packed weights are moved, or share the output's buffer; expected them as pack "
          "returned them");
    }
    // An operand that is declared and never read, such as an addend with a beta of 0, may be
    // absent.
    if (std::ranges::count(operands, slot, &Operand::slot) == 0) continue;
    checkPlacement(slot, placements[slot], lowered.bytes(slot), lowered.stored[slot].alignment);
  }
  // WGSL lets only what is read-only decide whether a workgroup reaches its barriers.
  for (const Slot slot : {Slot::length, Slot::kvLengths}) {
    if (placements[slot].buffer != 0 && placements[slot].buffer == placements.out.buffer)
      failInvalid("{} is in the output's buffer; expected it in another", nameOf(slot));
  }
  for (const Operand operand : operands) {
    if (operand != kOut && !lowered.isPacked(operand.slot) && lowered.nest[operand].partRows == 0)
      checkSharing(lowered, placements, operand);
  }
}

void checkNoStraySizes(const Lowered& lowered, const Operands<Placement>& placements) {
  for (const Slot slot : kTensorSlots) {
    const Placement& given = placements[slot];
    if (!lowered.stored[slot].present && !(given.shape.empty() && given.strides.empty()))
      failInvalid("{} is given sizes; expected none, as the problem has none", nameOf(slot));
  }
}

void checkScratch(const Operands<Placement>& placements, std::int64_t bytes) {
  checkIsNoList(Slot::scratch, placements.scratch);
  if (placements.scratch.buffer == 0 || bytes == 0) return;
  checkPlacement(Slot::scratch, placements.scratch, bytes, 16);
  for (const Slot slot : kDataSlots) {
    if (placements[slot].buffer == placements.scratch.buffer) {
      failInvalid("scratch is in the buffer of {}; expected a buffer that holds no operand",
                  nameOf(slot));
    }
  }
  const std::vector<Placement::Part>& parts = placements.b.parts;
  const auto found = std::ranges::find(parts, placements.scratch.buffer, &Placement::Part::buffer);
  if (found != parts.end()) {
    failInvalid("scratch is in the buffer of b[{}]; expected a buffer that holds no operand",
                found - parts.begin());
  }
}

}  // namespace wgemm

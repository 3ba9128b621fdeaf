// Turns loop nests that fit their bindings into dispatches, bindings and parameter bytes.
#pragma once

#include "kernels/kernel.h"
#include "problem/footprint.h"
#include "problem/resolver.h"

namespace wgemm {

/// How far a binding reaches.
enum class Reach : std::uint8_t {
  operand,  ///< As far as the operand does at this size.
  buffer,   ///< To the buffer's end, so that other sizes have the same bindings.
};

/// The buffers of b, if it has several.
using Parts = std::span<const Placement::Part>;

class StageBuilder {
 public:
  /// `bufferBytes` keeps the padding of a last row from taking a binding past its buffer.
  StageBuilder(const Target& target, const Operands<std::int64_t>& bufferBytes,
               Reach reach = Reach::operand, Parts parts = {})
      : reach(reach),
        parts(parts),
        limits_(&target.caps.limits),
        dispatchFlops_(target.profile.dispatchFlops),
        bufferBytes_(bufferBytes) {}

  /// Adds the nest's dispatches, and makes its offsets count from their bindings. Returns false
  /// instead if the operands that share the output's binding are too far apart for one.
  [[nodiscard]] bool add(LoopNest& nest, const Geometry& geometry, std::size_t shader);
  /// Throws if the stage cannot take that many more.
  void checkRoomFor(std::int64_t dispatches) const;
  /// Describes the output, and hands over the stage.
  Stage finish(std::string kernel, const StoredTensor& out);

  Stage stage;
  const Reach reach;
  const Parts parts;

 private:
  /// Returns the size of the view's buffer, in whole words.
  [[nodiscard]] std::int64_t endOf(const View& view) const;
  [[nodiscard]] ByteRange rangeOf(const LoopNest& nest, Operand operand) const;
  /// Returns the output's bytes and those of the inputs that share its binding.
  [[nodiscard]] ByteRange sharedRange(const LoopNest& nest) const;
  Binding addParameters(const LoopNest& nest, std::int64_t firstWorkgroup);

  const Limits* limits_;
  std::int64_t dispatchFlops_;
  std::int64_t flops_ = 0;
  Operands<std::int64_t> bufferBytes_;
};

[[noreturn]] void failToBind(const Limits& limits, std::string_view cause = {});

}  // namespace wgemm

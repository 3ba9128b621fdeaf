// A kernel is one configuration of a family. It says for itself whether it supports a loop nest,
// what it costs, which passes it takes and which fragments make its shader.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/pass.h"
#include "wgemm/plan.h"

namespace wgemm {

class ShaderBuilder;

/// Split-K uses at most this many slices.
inline constexpr int kMaxSlices = 64;

/// A part of a configuration, as in `tile=64x64x16`.
struct Setting {
  std::string_view name;
  std::span<int> values;
  int least = 1;
  int most = 1024;
};

/// How a kernel divides a loop nest among workgroups, and what each of them uses.
struct Geometry {
  int m = 1, n = 1;  ///< The outputs of a workgroup or, if `perThread`, of a thread.
  int k = 1;         ///< Its step along k. Slices of a split k are multiples of it.
  int threads = 1;
  int accumulators = 1;  ///< Of each thread.
  int workgroupBytes = 0;
  bool perThread = false;
  int flopsPerPoint = 2;  ///< For each iteration of the loop nest. It bounds a dispatch's time.
};

/// The work of one workgroup, counted for the cost model.
struct OpCounts {
  /// Compilers treat these kinds of loop so differently that each has coefficients of its own.
  enum Mainloop : std::uint8_t { kStreaming, kTiled, kMatrices, kPackedMatrices };

  Mainloop mainloop = kStreaming;
  int registers = 32;  ///< Of each thread.
  // In one step along k, over all threads.
  double multiplies = 0;
  double matrixMultiplies = 0;
  double dotProducts = 0;       ///< Of four bytes each.
  double instructions = 0;      ///< All but the multiplies.
  double workgroupTraffic = 0;  ///< Bytes.
  double storageTraffic = 0;    ///< Bytes, in whole sectors of the cache.
  double cacheLookups = 0;      ///< Each line that one read of a subgroup touches.
  double laterReads = 0;        ///< Times that a thread starts to read only after it has waited.
  /// The share by which a step is longer if no other workgroup on the unit fills its gaps.
  double gaps = 0;
  double leastThreads = 0;  ///< A unit that runs fewer takes as long as if it ran this many.
  double epilogueInstructions = 0;  ///< Once, around the loop.
  /// The contiguous bytes that a step reads of each `MemoryUse` input. Short bursts waste
  /// bandwidth.
  std::array<double, 2> burstBytes{1024, 1024};
  int tailSteps = 0;  ///< The tail of k takes steps this many times shorter; 0 means it is padded.
  int outputRun = 4;  ///< Neighbouring outputs that one thread stores.
  bool matricesSumInF16 = false;
  bool unrollsK = true;
  bool prefetchesAcrossSteps = false;
};

/// How a kernel uses device memory, for the cost model.
struct MemoryUse {
  struct Input {
    double elementBytes = 0;  ///< An element that several outputs find in the cache counts less.
    bool isBatched = true;
    bool isWeights = false;
  };

  std::array<Input, 2> inputs;  ///< The one that is read for each m, and the one for each n.
  double outputBytes = 0;       ///< Of one element.
  int storesPerQuad = 1;        ///< See the function of that name in loader.h.
  /// What passes before and after the mainloop move, for each element of the two inputs and of the
  /// output. Each that is not 0 takes a pass.
  std::array<double, 3> streamedBytes{};
  /// Above 1, the kernel runs a batch of so many products, whose m takes in the nest's own batch.
  int products = 1;
};

/// Every `nest` below is in the kernel's own mapping.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = default;
  Kernel(Kernel&&) = default;
  Kernel& operator=(const Kernel&) = default;
  Kernel& operator=(Kernel&&) = default;
  virtual ~Kernel() = default;

  [[nodiscard]] virtual std::string_view family() const = 0;
  virtual std::vector<Setting> settings() = 0;
  [[nodiscard]] virtual const Mapping& mapping() const = 0;

  /// Says why it cannot run, or is empty. The answer must not depend on the values of sizes that
  /// vary. The planner itself checks the geometry against the limits on workgroups.
  [[nodiscard]] virtual std::string whyUnsupported(const LoopNest& /*nest*/,
                                                   const Target& /*target*/) const {
    return {};
  }
  /// Whether it can also run the pieces that a supported nest is cut into.
  [[nodiscard]] virtual bool supportsPiece(const LoopNest& /*piece*/) const { return true; }
  [[nodiscard]] virtual bool splitsK() const = 0;
  /// Whether it runs only with `splitF32` or `winograd`, so that tuning without them never met it.
  [[nodiscard]] virtual bool needsPermission() const { return false; }
  /// The same for weights in blocks, and tuning on weights in rows.
  [[nodiscard]] virtual bool needsBlocks() const { return false; }
  /// Returns the key under which a compile failure is remembered, if other kernels share it.
  [[nodiscard]] virtual std::string needs() const { return {}; }

  // The rest are called only for a nest that it supports.

  [[nodiscard]] virtual Geometry geometry(const LoopNest& nest, const Target& target) const = 0;
  [[nodiscard]] virtual OpCounts opCounts(const LoopNest& nest, const Target& target) const = 0;
  [[nodiscard]] virtual MemoryUse memoryUse(const LoopNest& nest) const = 0;
  /// Returns the most 32-bit values that a thread keeps at once, for the profile's budget. Where
  /// `OpCounts::registers` describes the typical case, this errs on the high side.
  [[nodiscard]] virtual int liveRegisters(const LoopNest& nest, const Target& target) const = 0;

  /// Returns the passes that compute `piece`, in order. Both the shaders and the dispatches come
  /// from this one list, so it may not depend on the values of sizes that vary, except to leave a
  /// pass out.
  [[nodiscard]] virtual Passes passes(Piece piece, const Target& target) const = 0;
  /// Returns an upper bound on the scratch of a piece with these extents, so that the planner can
  /// cut until that fits. Each temporary starts on `kTemporaryAlignment`. The bound may be 0 if
  /// only passes that run once write any, as no cut shrinks those.
  [[nodiscard]] virtual std::int64_t pieceScratch(const LoopNest& nest, const Shape& extents,
                                                  int slices) const = 0;
  virtual void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                           const Target& target) const = 0;
};

using Kernels = std::vector<std::unique_ptr<Kernel>>;

/// The kernels that share a WGSL mainloop and differ in their settings.
struct Family {
  std::string_view name;
  /// Says why no kernel of the family can run the nest as it is lowered, or is empty.
  std::string (*whyUnsupported)(const LoopNest& lowered, const Target& target);
  /// Returns the configurations that are worth considering. They need not all be supported.
  Kernels (*candidates)(const LoopNest& lowered, const Target& target);
};

inline std::string alwaysSupported(const LoopNest& /*lowered*/, const Target& /*target*/) {
  return {};
}

/// The name and the `needs` of every kernel that uses subgroup matrices begin with this.
inline constexpr std::string_view kMatrixPrefix = "subgroup_matrix";

std::int64_t flopsOf(const Geometry& geometry, const ProblemShape& extents);
/// Counts the workgroups of one slice of k.
std::int64_t workgroupCount(const Geometry& geometry, const ProblemShape& extents);

}  // namespace wgemm

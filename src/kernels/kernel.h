// A kernel is one configuration of a family. Each family is a file of its own, and says for itself
// whether it applies, what it costs and which fragments make its shader.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/target.h"
#include "problem/arrange.h"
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

/// How a kernel divides a product among workgroups, and what each of them uses.
struct Geometry {
  int m = 1, n = 1;  ///< The outputs of a workgroup or, if `perThread`, of a thread.
  int k = 1;         ///< Its step along k. Slices of a split k are multiples of it.
  int threads = 1;
  int accumulators = 1;  ///< That a thread keeps.
  int workgroupBytes = 0;
  bool perThread = false;
};

/// The work of one workgroup, counted for the cost model.
struct OpCounts {
  /// Compilers treat these kinds of loop so differently that each has coefficients of its own.
  enum Loop : std::uint8_t { kStreaming, kTiled, kMatrices };

  Loop loop = kStreaming;
  int registers = 32;  ///< Of each thread.
  // In one step along k, over all threads.
  double multiplies = 0;
  double matrixMultiplies = 0;
  double instructions = 0;      ///< Other than those.
  double workgroupTraffic = 0;  ///< Bytes.
  double storageTraffic = 0;    ///< Bytes, in whole sectors of the cache.
  double cacheLookups = 0;      ///< Each line that one read of a subgroup touches.
  double laterReads = 0;        ///< Times that a thread starts to read only after it has waited.
  double epilogueInstructions = 0;  ///< Once, around the loop.
  /// The bytes of a and of b that a step reads in one piece. Short pieces waste bandwidth.
  std::array<double, 2> burstBytes{1024, 1024};
  int tailSteps = 0;  ///< What is left of k goes in steps this many times as short. 0 pads it.
  int outputRun = 4;  ///< Neighbouring outputs that one thread stores.
  bool matricesSumInF16 = false;
  bool unrollsK = true;
  bool prefetchesAcrossSteps = false;
};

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

  /// The arrangement that the `product` of the calls below is in.
  [[nodiscard]] virtual Form form() const { return Form::plain; }
  /// Why it cannot run, or empty. It must not depend on the values of sizes that vary. The limits
  /// on workgroups need no mention: the planner checks the geometry against them.
  [[nodiscard]] virtual std::string refusal(const Product& product, const Target& target) const = 0;
  [[nodiscard]] virtual bool splitsK() const { return true; }
  /// What its shader's failure to compile would rule out; if empty, just this kernel.
  [[nodiscard]] virtual std::string needs() const { return {}; }

  // Only for a kernel with no refusal.
  [[nodiscard]] virtual Geometry geometry(const Product& product, const Target& target) const = 0;
  [[nodiscard]] virtual OpCounts opCounts(const Product& product, const Target& target) const = 0;
  virtual void writeShader(ShaderBuilder& shader, const Product& product,
                           const Target& target) const = 0;
  /// The most 32-bit values that a thread keeps at once, for the profile's budget. Where
  /// `OpCounts::registers` describes the typical case, this errs on the high side.
  [[nodiscard]] virtual int liveRegisters(const Product& product, const Target& target) const = 0;
};

using Kernels = std::vector<std::unique_ptr<Kernel>>;

struct Family {
  std::string_view name;
  /// Why no kernel of the family can run the product as it is lowered, or empty.
  std::string (*refusal)(const Product& lowered, const Target& target);
  /// The configurations worth considering. They need not all apply.
  Kernels (*candidates)(const Product& lowered, const Target& target);
};

extern const Family kNaive, kDirect, kTiled, kSubgroupMatrix, kGemv, kDepthwise;
inline const std::array kFamilies{&kSubgroupMatrix, &kTiled,  &kGemv,
                                  &kDepthwise,      &kDirect, &kNaive};

/// For a family that takes every product.
inline std::string neverRefuses(const Product& /*lowered*/, const Target& /*target*/) { return {}; }

/// Joins the slices of a split k, and packs weights. It belongs to no family.
const Kernel& combineKernel();

/// The sizes that decide a kernel's workgroups and cost.
struct ProblemShape {
  bool operator==(const ProblemShape&) const = default;

  std::int64_t batch = 1, m = 1, n = 1, k = 1;
};
ProblemShape shapeOf(const Product& product);
std::int64_t flopsOf(const ProblemShape& extents);

/// For one slice of k.
std::int64_t workgroupCount(const Geometry& geometry, const ProblemShape& extents);

}  // namespace wgemm

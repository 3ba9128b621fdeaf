// The planner: a problem and a device's capabilities in, shaders and dispatches out. It needs no
// GPU. Use it directly to drive a WebGPU host of your own; otherwise see runtime.h. Such a host
// must check a driver's subgroup matrices itself, as docs/platforms.md describes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "wgemm/device.h"
#include "wgemm/error.h"
#include "wgemm/problem.h"
#include "wgemm/tuning.h"

namespace wgemm {

enum class Access : std::uint8_t { uniform, read, readWrite };
/// As WebGPU's GPUBufferBindingType spells them.
inline constexpr std::array<std::string_view, 3> kAccessNames{"uniform", "read-only-storage",
                                                              "storage"};

/// A compute shader whose entry point is `main`.
struct Shader {
  std::string label;
  std::string source;
  std::vector<Access> bindings;  ///< Of group 0, by binding number.
  /// The key under which a failure to compile it is reported: see `Failure`.
  std::string needs;
};

/// Bytes from the start of the slot's buffer, not of its tensor.
struct Binding {
  Slot slot;
  std::int64_t offset;
  std::int64_t size;
};

struct Dispatch {
  std::size_t shader;        ///< An index into the planner's or the plan's shaders.
  std::uint32_t workgroups;  ///< Along x.
  std::vector<Binding> bindings;
  std::size_t part = 0;  ///< With `Matmul::rowsPerBuffer`: which of b's buffers `Slot::b` is here.
};

/// Dispatches to run in order. They may be spread over several passes or submits.
struct Stage {
  std::string kernel;  ///< Begins with the family's name.
  std::vector<Dispatch> dispatches;
  /// The contents of `Slot::parameters`, a buffer with both UNIFORM and STORAGE usage.
  std::vector<std::uint32_t> parameters;
  std::int64_t scratchBytes = 0;
  DType outDType = DType::f32;
  Shape outShape;
  std::int64_t outBytes = 0;  ///< From the output's offset to its end, rounded up to 4.
  bool isLong = false;        ///< Its dispatches together are over `Options::maxDispatchFlops`.
};

/// Everything that a host needs to run one problem at one size.
struct Plan {
  static constexpr int kVersion = 1;  ///< Of its JSON form, which is 2 with `partBytes`.

  std::vector<Shader> shaders;
  /// With `constantB`: run once, from b into a buffer that is `run`'s b from then on.
  Stage pack;
  Stage run;
  Operands<std::int64_t> bufferBytes;  ///< Of the operands as given, each at offset 0.
  /// With `Matmul::rowsPerBuffer`: the size of each of b's buffers. `bufferBytes.b` is then 0.
  std::vector<std::int64_t> partBytes{};
};

/// Where an operand is, and its actual sizes.
struct Placement {
  /// One of b's buffers. Its fields are those of a whole operand.
  struct Part {
    std::int64_t buffer = 0;
    std::int64_t bufferBytes = 0;
    bool storageUsage = true;
    std::int64_t offset = 0;
    std::int64_t size = -1;
  };

  std::int64_t buffer = 0;  ///< Any number that tells buffers apart; 0 if there is none.
  std::int64_t bufferBytes = 0;
  bool storageUsage = true;
  std::int64_t offset = 0;    ///< In bytes.
  Shape shape{};              ///< Needed for a and b, or q and k, where they vary.
  Shape strides{};            ///< Needed where they vary.
  std::int64_t packing = 0;   ///< For packed weights, the `Planner::packing()` that made them.
  std::int64_t size = -1;     ///< The bytes from `offset` on that it may take, or -1 for all.
  std::vector<Part> parts{};  ///< In the place of `buffer`, for b with `Matmul::rowsPerBuffer`.
};

/// A shader that did not compile. The planner passes over all kernels with the same needs. The
/// cause may lie in the problem, so give it only to the next planner for that problem.
struct Failure {
  std::string needs;
  std::string message;
  /// It did compile, and then got a known answer wrong. Give such a failure to every planner.
  bool wrongResult = false;
};

struct Options {
  /// Forces a family ("tiled"), and any of its settings ("tiled:block=4x4,split=2").
  std::string kernel{};
  /// Longer work is cut into several dispatches. 0 means what suits the device's vendor.
  std::int64_t maxDispatchFlops = 0;
  /// Whether to use the table that comes with wgemm, where your own has no entry.
  bool shippedTuning = true;
  /// The sizes that matter, each as `Planner::explain` takes them. Kernels are chosen for these
  /// alone, which takes fewer shaders. Every other size still runs, on the best of those kernels.
  std::vector<Operands<Placement>> typicalSizes{};
  /// A cap on the problem's shaders, or 0 for `Planner::kMaxShaders`. A problem that cannot run on
  /// so few gets the fewest that it can run on.
  std::int64_t maxShaders = 0;

  // The planner does not read the rest.

  /// The operation is usable after its first kernel, and the others compile in the background.
  bool lazy = false;
  /// Begins the messages of its errors, and names its WebGPU objects in a debugger.
  std::string label{};
};

/// What a kernel uses.
struct Resources {
  int threads = 0;  ///< Of a workgroup.
  int sumsPerThread = 0;
  int workgroupBytes = 0;
};

/// What became of one kernel.
struct Verdict {
  std::string kernel;
  bool applies = false;
  bool chosen = false;
  double estimatedSeconds = 0;  ///< By the cost model; 0 unless it applies.
  std::string reason;           ///< Why it was chosen, lost or does not apply.
  Resources resources{};        ///< Zeros unless it applies.
};

class OperationPlanner;

/// The kernels for one problem, over all of its sizes. Immutable, cheap to copy, thread-safe.
class Planner {
 public:
  /// However its sizes vary, a problem needs no more shaders than this.
  static constexpr std::size_t kMaxShaders = 12;

  static Result<Planner> tryCreate(const AnyProblem& problem, const DeviceCaps& caps,
                                   const Options& options = {},
                                   const std::vector<Failure>& failures = {},
                                   const TuningTable& tuning = {});
  Planner(const AnyProblem& problem, const DeviceCaps& caps, const Options& options = {},
          const std::vector<Failure>& failures = {}, const TuningTable& tuning = {})
      : Planner(tryCreate(problem, caps, options, failures, tuning).value()) {}

  /// All that `pack` and `run` will ever dispatch.
  [[nodiscard]] const std::vector<Shader>& shaders() const;

  /// Checks the operands against the problem and the device, and lays out the work. If
  /// `operands.scratch` has no buffer, scratch is bound from offset 0 of one that the host makes.
  [[nodiscard]] Result<Stage> tryRun(const Operands<Placement>& operands) const;
  [[nodiscard]] Stage run(const Operands<Placement>& operands) const {
    return tryRun(operands).value();
  }

  /// The scratch with which `run` takes its fastest kernel at these sizes, whatever those that are
  /// left out turn out to be, and succeeds wherever the operands lie. Only the shapes and strides
  /// of `sizes` are read.
  [[nodiscard]] Result<std::int64_t> tryScratchBytes(const Operands<Placement>& sizes = {}) const;
  [[nodiscard]] std::int64_t scratchBytes(const Operands<Placement>& sizes = {}) const {
    return tryScratchBytes(sizes).value();
  }

  /// Reads `Slot::b` and writes `Slot::out`, a buffer of the stage's `outBytes` that the host
  /// makes.
  [[nodiscard]] Result<Stage> tryPack(const Placement& b) const;
  [[nodiscard]] Stage pack(const Placement& b) const { return tryPack(b).value(); }

  /// Names the layout of the packed weights, or is 0. Problems that agree on it can share them.
  [[nodiscard]] std::int64_t packing() const;

  /// The whole plan for operands in buffers of their own. Only the shapes and strides of `sizes`
  /// are read; a varying size that is not given is taken at the largest that can be bound.
  [[nodiscard]] Result<Plan> tryPlan(const Operands<Placement>& sizes = {}) const;
  [[nodiscard]] Plan plan(const Operands<Placement>& sizes = {}) const {
    return tryPlan(sizes).value();
  }

  /// Every kernel that was considered: the chosen one, the losers by cost, then the rest.
  [[nodiscard]] Result<std::vector<Verdict>> tryExplain(
      const Operands<Placement>& sizes = {}) const;
  [[nodiscard]] std::vector<Verdict> explain(const Operands<Placement>& sizes = {}) const {
    return tryExplain(sizes).value();
  }

 private:
  friend const OperationPlanner& internalsOf(const Planner& planner);
  struct State;
  explicit Planner(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

/// The plan in its versioned JSON form.
std::string toJson(const Plan& plan);

}  // namespace wgemm

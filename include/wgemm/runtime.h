// Runs plans on a WebGPU device.
//
//   wgemm::Context context(instance, device, adapter);
//   wgemm::Op op = context.compile(problem);                      // slow, once
//   wgemm::BoundOp bound = op.bind({.a = {a}, .b = {b}, .out = {c}});  // cheap, for each size
//   bound.encode(pass);                                           // free, as often as you like
//
// Every class here is a shared handle: copies are cheap, and keep alive what they need.
#pragma once

#if __has_include(<webgpu/webgpu.h>)
#include <webgpu/webgpu.h>
#else
#include <webgpu.h>
#endif

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "wgemm/host.h"
#include "wgemm/measure.h"
#include "wgemm/plan.h"

namespace wgemm {

/// An operand on the device. Its buffer needs STORAGE usage.
struct BufferView {
  /// One of b's buffers. Its fields are those of a whole operand.
  struct Part {
    WGPUBuffer buffer = nullptr;
    std::int64_t offset = 0;
    std::int64_t size = -1;
  };

  WGPUBuffer buffer = nullptr;
  std::int64_t offset = 0;      ///< In bytes.
  Shape shape{};                ///< Needed for a and b, or q and k, where they vary.
  Shape strides{};              ///< Needed where they vary.
  std::int64_t packing = 0;     ///< Set by `PackedWeights`.
  std::int64_t size = -1;       ///< The bytes from `offset` on that it may take, or -1 for all.
  std::vector<Part> parts{};    ///< In the place of `buffer`, for b with `Matmul::rowsPerBuffer`.
  WGPUDevice device = nullptr;  ///< Set by `PackedWeights`, which serve no other device.
};

/// Constant weights in the layout that the kernels read fastest. Pass them to `bind` as b.
class PackedWeights {
 public:
  operator BufferView() const;

 private:
  friend class Op;
  struct State;
  std::shared_ptr<const State> state_;
};

/// An operation at one size on particular buffers. Any number can share a submit, and one may be
/// dropped before that submit.
class BoundOp {
 public:
  /// Sets the pass's pipeline and bind group 0, and dispatches. Allocates and compiles nothing.
  void encode(WGPUComputePassEncoder pass) const;

  /// A long product has several dispatches. Submitted one by one, in order, each stays under a
  /// GPU's watchdog. An index past the end encodes nothing.
  void encode(WGPUComputePassEncoder pass, std::size_t dispatch) const;
  [[nodiscard]] std::size_t dispatchCount() const;

  /// Begins with the name of the family that runs.
  [[nodiscard]] const std::string& kernel() const;
  [[nodiscard]] const Shape& outShape() const;
  [[nodiscard]] DType outDType() const;

  /// Gives back what `bind` took, for every copy of this handle. Call it after the last submit that
  /// holds this operation, and not while another thread uses it. Any later use is an error.
  void destroy() const;

 private:
  friend class Op;
  friend class ResizableOp;
  struct State;
  std::shared_ptr<State> state_;
};

/// A bound operation whose varying sizes can change. Copies of the handle change together.
class ResizableOp : public BoundOp {
 public:
  /// Takes the shapes and strides that `bind` would need, and returns the output's shape. It makes
  /// no buffer and no bind group, with the rare exceptions in docs/engines.md. What has been
  /// encoded keeps its sizes, submitted or not. After an error the sizes are as before. No other
  /// thread may use this operation meanwhile.
  [[nodiscard]] Result<Shape> tryResize(const Operands<Placement>& sizes) const;
  // NOLINTNEXTLINE(modernize-use-nodiscard): the caller may know the shape.
  Shape resize(const Operands<Placement>& sizes) const { return tryResize(sizes).value(); }
};

/// A problem with its shaders compiled.
class Op {
 public:
  [[nodiscard]] Result<BoundOp> tryBind(const Operands<BufferView>& operands) const;
  [[nodiscard]] BoundOp bind(const Operands<BufferView>& operands) const {
    return tryBind(operands).value();
  }

  /// As `bind`, and makes the bind groups of every size that these buffers can hold. A scratch
  /// must have `scratchBytes()` of no arguments.
  [[nodiscard]] Result<ResizableOp> tryBindResizable(const Operands<BufferView>& operands) const;
  [[nodiscard]] ResizableOp bindResizable(const Operands<BufferView>& operands) const {
    return tryBindResizable(operands).value();
  }

  /// For a problem with `constantB`: records the packing of b. Once the pass is submitted, b's
  /// buffer may be destroyed.
  [[nodiscard]] Result<PackedWeights> tryPack(WGPUComputePassEncoder pass,
                                              const BufferView& b) const;
  [[nodiscard]] PackedWeights pack(WGPUComputePassEncoder pass, const BufferView& b) const {
    return tryPack(pass, b).value();
  }

  /// The scratch that `bind` needs for these operands. Whatever is left out, be it a size or all
  /// the buffers, the answer is enough for; with no argument it never costs any size speed.
  [[nodiscard]] Result<std::int64_t> tryScratchBytes(const Operands<BufferView>& = {}) const;
  [[nodiscard]] std::int64_t scratchBytes(const Operands<BufferView>& operands = {}) const {
    return tryScratchBytes(operands).value();
  }

  /// For `explain()`, which also tells of a shader that did not compile, and for `plan()`.
  [[nodiscard]] const Planner& planner() const;

  /// As in its options.
  [[nodiscard]] const std::string& label() const;

  /// With `Options::lazy`: whether the background has ended, so that every later bind at one size
  /// takes the same kernel. It never blocks.
  [[nodiscard]] bool ready() const;
  /// Blocks until it is ready, and returns it. After an error it goes on with its first kernel.
  [[nodiscard]] Result<Op> tryWait() const;
  void wait() const { tryWait().value(); }

  /// Lets go of its planner and pipelines, for every copy of this handle. What it has bound goes on
  /// working. Binding, packing and planning with it are errors from then on.
  void destroy() const;

 private:
  friend class Context;
  friend class PendingOp;
  struct State;
  template <class Bound>
  Result<Bound> tryBindAs(const Operands<BufferView>& operands) const;
  std::shared_ptr<State> state_;
};

/// An operation that is compiling in the background.
class PendingOp {
 public:
  /// Never blocks. Poll it: it is what moves on to another kernel if a shader does not compile.
  [[nodiscard]] bool ready() const;

  /// Blocks until it is ready.
  [[nodiscard]] Result<Op> tryGet() const;
  [[nodiscard]] Op get() const { return tryGet().value(); }

 private:
  friend class Context;
  struct State;
  std::shared_ptr<State> state_;
};

/// One problem of `Context::compileAll`.
struct CompileJob {
  AnyProblem problem;
  Options options{};
};

struct CompileProgress {
  std::size_t done = 0;
  std::size_t total = 0;
  std::string label{};  ///< Of the problem that has just become usable.
};

struct CompileAllOptions {
  /// Each problem's label is this, a slash, and its own label or else its index.
  std::string label{};
  /// Runs on the calling thread, once for each problem.
  std::function<void(const CompileProgress&)> onProgress{};
  /// Set it, from any thread, to end with `ErrorCode::cancelled`. Shaders that have begun go on
  /// compiling, and stay in the context's cache.
  const std::atomic<bool>* cancel = nullptr;
};

struct HostResult : HostArray {
  std::string kernel;  ///< Begins with the name of the family that ran.
};

/// For `Context::open`.
struct OpenOptions {
  std::string adapter{};       ///< Part of an adapter's name; by default the fastest kind.
  bool defaultLimits = false;  ///< WebGPU's default limits and no optional feature, as in a page.
};

/// A device and the pipelines compiled for it.
class Context {
 public:
  /// Borrows the caller's device. The adapter is optional, and names the vendor and its matrices.
  static Result<Context> tryCreate(WGPUInstance instance, WGPUDevice device,
                                   WGPUAdapter adapter = nullptr);
  Context(WGPUInstance instance, WGPUDevice device, WGPUAdapter adapter = nullptr)
      : Context(tryCreate(instance, device, adapter).value()) {}

  /// For a program that has no device yet: requests one with all that wgemm can use.
  static Result<Context> tryOpen(const OpenOptions& options = {});
  static Context open(const OpenOptions& options = {}) { return tryOpen(options).value(); }

  [[nodiscard]] PendingOp compileAsync(const AnyProblem& problem,
                                       const Options& options = {}) const;
  [[nodiscard]] Result<Op> tryCompile(const AnyProblem& problem, const Options& options = {}) const;
  [[nodiscard]] Op compile(const AnyProblem& problem, const Options& options = {}) const {
    return tryCompile(problem, options).value();
  }

  /// Compiles several problems side by side, and returns them in order. The first error ends it.
  [[nodiscard]] Result<std::vector<Op>> tryCompileAll(const std::vector<CompileJob>& jobs,
                                                      const CompileAllOptions& options = {}) const;
  [[nodiscard]] std::vector<Op> compileAll(const std::vector<CompileJob>& jobs,
                                           const CompileAllOptions& options = {}) const {
    return tryCompileAll(jobs, options).value();
  }

  /// One call on host memory: uploads, runs, waits and reads back. The tensors of `settings` are
  /// filled in from the operands. Calls of many sizes share a few shaders.
  [[nodiscard]] Result<HostResult> tryRun(const AnyProblem& settings,
                                          const Operands<HostTensor>& operands,
                                          const Options& options = {}) const;
  [[nodiscard]] HostResult run(const AnyProblem& settings, const Operands<HostTensor>& operands,
                               const Options& options = {}) const {
    return tryRun(settings, operands, options).value();
  }
  /// Short for `run`; without exceptions, use `tryRun`.
  [[nodiscard]] HostResult matmul(const HostTensor& a, const HostTensor& b,
                                  const Matmul& settings = {}) const {
    return run(settings, {.a = a, .b = b});
  }
  [[nodiscard]] HostResult conv2d(const HostTensor& images, const HostTensor& filter,
                                  const Conv2d& settings = {}) const {
    return run(settings, {.a = images, .b = filter});
  }
  [[nodiscard]] HostResult conv1d(const HostTensor& signals, const HostTensor& filter,
                                  const Conv1d& settings = {}) const {
    return run(settings, {.a = signals, .b = filter});
  }
  [[nodiscard]] HostResult convTranspose(const HostTensor& images, const HostTensor& filter,
                                         const ConvTranspose& settings = {}) const {
    return run(settings, {.a = images, .b = filter});
  }
  [[nodiscard]] HostResult attention(const HostTensor& q, const HostTensor& k, const HostTensor& v,
                                     const Attention& settings = {}) const {
    return run(settings, {.q = q, .k = k, .v = v});
  }

  /// Verifies and times the problem on random data.
  [[nodiscard]] Result<Measurement> tryMeasure(const AnyProblem& problem,
                                               const MeasureOptions& options = {}) const;
  [[nodiscard]] Measurement measure(const AnyProblem& problem,
                                    const MeasureOptions& options = {}) const {
    return tryMeasure(problem, options).value();
  }

  /// Searches for the fastest kernel on this device, and adds what it finds to `tuning()`.
  [[nodiscard]] Result<Tuned> tryTune(const AnyProblem& problem, const TuneOptions& = {}) const;
  // NOLINTNEXTLINE(modernize-use-nodiscard): the table may be all that the caller wants.
  Tuned tune(const AnyProblem& problem, const TuneOptions& options = {}) const {
    return tryTune(problem, options).value();
  }
  /// Measures this device for the planner in about a second, and adds the result to `tuning()`.
  [[nodiscard]] Result<Calibration> tryCalibrate() const;
  // NOLINTNEXTLINE(modernize-use-nodiscard): the table may be all that the caller wants.
  Calibration calibrate() const { return tryCalibrate().value(); }
  /// The one in `tuning()` that the planner follows for this device, if there is any.
  [[nodiscard]] std::optional<Calibration> calibration() const;
  /// Merges a table into `tuning()`. Operations that are compiled from now on follow it.
  void addTuning(const TuningTable& table) const;
  [[nodiscard]] TuningTable tuning() const;

  /// Times a ladder of kernels, from the naive one to the planner's choice.
  [[nodiscard]] Result<Sweep> trySweep(const SweepOptions& options = {}) const;
  [[nodiscard]] Sweep sweep(const SweepOptions& options = {}) const {
    return trySweep(options).value();
  }

  /// The handler is told of each setting that a call accepts but that has no effect, such as a
  /// `slope` without `leakyRelu`. It runs on the thread of that call. By default there is none.
  void onWarning(std::function<void(const std::string& message)> handler) const;

  [[nodiscard]] const DeviceCaps& caps() const;
  [[nodiscard]] WGPUInstance instance() const;
  [[nodiscard]] WGPUDevice device() const;
  /// How many distinct shaders have been compiled.
  [[nodiscard]] std::size_t pipelineCount() const;

  /// Empties its caches and pools, for every copy of this handle, and leaves the device alone. From
  /// then on it is an error to compile with it, or to bind or encode what it has compiled.
  void destroy() const;

 private:
  struct State;
  explicit Context(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

/// What is worth adding to your own WGPUDeviceDescriptor.
struct DeviceRequest {
  std::vector<WGPUFeatureName> features;
  WGPULimits limits;
};
DeviceRequest recommendedRequest(WGPUAdapter adapter);

}  // namespace wgemm

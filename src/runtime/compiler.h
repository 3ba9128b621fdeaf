// From a problem to a planner whose shaders all compile.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/matrix_checker.h"
#include "runtime/pipeline.h"
#include "runtime/pools.h"
#include "runtime/recent.h"

namespace wgemm::gpu {

struct Compiled {
  Gpu gpu;
  Planner planner;
  std::vector<Pipeline> pipelines;  ///< One for each wanted shader.
  std::vector<Failure> failures;    ///< Those that the planner was told of.
};

/// The shaders to compile: all of the planner's, or those of one of its plans.
using Wanted = std::function<std::span<const Shader>(const Planner&)>;

/// A device's caches, and what it cannot compile for any problem. The device's mutex guards them.
class Compiler {
 public:
  /// With another compiler's `checker`, the matrices are not checked a second time.
  Compiler(Gpu device, DeviceCaps deviceCaps, std::shared_ptr<MatrixChecker> checker = nullptr)
      : gpu(std::move(device)),
        caps(std::move(deviceCaps)),
        matrixChecker(checker ? std::move(checker) : std::make_shared<MatrixChecker>(gpu, caps)),
        pools(std::make_shared<Pools>(gpu)) {}

  [[nodiscard]] std::size_t pipelineCount() const;
  [[nodiscard]] TuningTable tuning() const;
  void addTuning(const TuningTable& table);
  /// For a shader that is no planner's. It waits, and throws if the shader does not compile.
  Pipeline pipelineOf(const Shader& shader);
  void destroy();

  const Gpu gpu;
  const DeviceCaps caps;
  const std::shared_ptr<MatrixChecker> matrixChecker;
  const std::shared_ptr<Pools> pools;

 private:
  friend class Compilation;

  Planner planner(const AnyProblem& problem, const Options& options,
                  const std::vector<Failure>& failures);
  /// All who want one source share its build, which has the label of the first.
  std::shared_ptr<PipelineBuild> start(const Shader& shader, bool background,
                                       const std::string& label = {});
  /// Whether the build has ended, well or badly.
  bool advance(PipelineBuild& build);

  Recent<Planner> planners_{128};
  Recent<std::shared_ptr<PipelineBuild>> builds_{256};
  std::vector<Failure> failures_;
  TuningTable tuning_;
  std::size_t tablesAdded_ = 0;
  std::size_t pipelineCount_ = 0;
  Worker worker_;
};

/// Plans and compiles, and plans again without whatever did not compile or failed its check.
/// Thread-safe.
class Compilation {
 public:
  enum class Mode : std::uint8_t { blocking, background };

  Compilation(std::shared_ptr<Compiler> compiler, AnyProblem problem, Options options,
              Wanted wanted, Mode mode);

  /// In the background it never waits for a pipeline, the GPU or another thread.
  bool ready();
  /// Waits, and throws if nothing would compile.
  Compiled get();
  /// Only once it is ready.
  [[nodiscard]] const Result<Compiled>& outcome() const { return outcome_.value(); }
  /// Returns the plan that it is working on, if there is one.
  [[nodiscard]] std::optional<Planner> planner() const;

 private:
  void plan();
  std::optional<Compiled> step();
  /// False while a check runs, and when one has failed and a new plan is needed.
  bool matricesPass();
  void record(const Shader& shader, Failure failure);
  void reject(const Shader& shader, const Error& error);
  /// Whether the trial has ended. If it has failed, later problems are spared the latest failure.
  bool finishTrial();

  std::shared_ptr<Compiler> compiler_;
  AnyProblem problem_;
  Options options_;
  Wanted wanted_;
  Mode mode_;

  std::optional<Planner> planner_;
  std::vector<Failure> failures_;         ///< The device's, and then this problem's own.
  std::shared_ptr<PipelineBuild> trial_;  ///< Of `trialShaderFor` the latest failure.
  std::span<const Shader> shaders_;
  std::vector<std::shared_ptr<PipelineBuild>> builds_;
  std::optional<Result<Compiled>> outcome_;
  std::atomic<bool> ended_ = false;
};

}  // namespace wgemm::gpu

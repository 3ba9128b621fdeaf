#include "runtime/compiler.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/trial_shader.h"
#include "json/forms.h"
#include "support/fail.h"

namespace wgemm::gpu {
namespace {

bool lists(const std::vector<Failure>& failures, const std::string& needs) {
  return std::ranges::find(failures, needs, &Failure::needs) != failures.end();
}

/// Whether it failed through no fault of its shader, as for lack of memory.
bool mayBeRetried(const PipelineBuild& build) {
  return build.error && build.error->code() != ErrorCode::compileFailed;
}

}  // namespace

std::size_t Compiler::pipelineCount() const {
  const std::lock_guard lock(*gpu.mutex);
  return pipelineCount_;
}

TuningTable Compiler::tuning() const {
  const std::lock_guard lock(*gpu.mutex);
  return tuning_;
}

void Compiler::addTuning(const TuningTable& table) {
  const std::lock_guard lock(*gpu.mutex);
  tuning_.merge(table);
  ++tablesAdded_;
}

Pipeline Compiler::pipelineOf(const Shader& shader) {
  const std::lock_guard lock(*gpu.mutex);
  const std::shared_ptr<PipelineBuild> build = start(shader, false);
  waitUntil([&] { return advance(*build); });
  if (build->error) build->error->raise();
  return build->result;
}

void Compiler::destroy() {
  const std::lock_guard lock(*gpu.mutex);
  pools->destroy();
  planners_.clear();
  builds_.clear();
}

Planner Compiler::planner(const AnyProblem& problem, const Options& options,
                          const std::vector<Failure>& failures) {
  // Tables are only ever added, so their number tells which of them a planner knows.
  const nlohmann::json key{problemToJson(problem), options, failures, tablesAdded_};
  // A kernel's name is the caller's text, which need not be UTF-8.
  return planners_.findOrMake(key.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                              [&] { return Planner(problem, caps, options, failures, tuning_); });
}

std::shared_ptr<PipelineBuild> Compiler::start(const Shader& shader, bool background,
                                               const std::string& label) {
  if (const auto* known = builds_.find(shader.source); known != nullptr && mayBeRetried(**known))
    builds_.erase(shader.source);
  return builds_.findOrMake(shader.source, [&] {
    Shader named = shader;
    if (!label.empty()) named.label = fmt::format("{}: {}", label, shader.label);
    return std::make_shared<PipelineBuild>(gpu, named, background ? &worker_ : nullptr);
  });
}

bool Compiler::advance(PipelineBuild& build) {
  if (build.result.pipeline != nullptr) return true;
  const bool ended = build.advance();
  if (ended && !build.error) ++pipelineCount_;
  return ended;
}

Compilation::Compilation(std::shared_ptr<Compiler> compiler, AnyProblem problem, Options options,
                         Wanted wanted, Mode mode)
    : compiler_(std::move(compiler)),
      problem_(std::move(problem)),
      options_(std::move(options)),
      wanted_(std::move(wanted)),
      mode_(mode) {
  const std::lock_guard lock(*compiler_->gpu.mutex);
  failures_ = compiler_->failures_;
  ready();
}

bool Compilation::ready() {
  if (ended_) return true;
  const std::unique_lock lock(*compiler_->gpu.mutex, std::try_to_lock);
  if (!lock || ended_) return ended_;
  auto result = attempt([&] { return step(); });
  if (!result) {
    outcome_ = result.error();
  } else if (auto& compiled = result.value()) {
    outcome_ = std::move(*compiled);
  }
  return ended_ = outcome_.has_value();
}

Compiled Compilation::get() {
  waitUntil([&] {
    const std::lock_guard lock(*compiler_->gpu.mutex);
    return ready();
  });
  return outcome_.value().value();
}

std::optional<Planner> Compilation::planner() const {
  const std::lock_guard lock(*compiler_->gpu.mutex);
  return planner_;
}

void Compilation::plan() {
  // Cached pipelines would otherwise hide the loss.
  compiler_->gpu.requireAlive("compile");
  planner_ = compiler_->planner(problem_, options_, failures_);
  shaders_ = wanted_(*planner_);
  builds_.clear();
  for (const Shader& shader : shaders_) {
    builds_.push_back(compiler_->start(shader, mode_ == Mode::background, options_.label));
  }
}

std::optional<Compiled> Compilation::step() {
  compiler_->pools->requireAlive();
  if (trial_ && !finishTrial()) return std::nullopt;
  if (!planner_) plan();
  Compiled compiled{compiler_->gpu, planner_.value(), std::vector<Pipeline>(builds_.size()),
                    failures_};
  for (std::size_t i = 0; i < builds_.size(); ++i) {
    if (!compiler_->advance(*builds_[i])) return std::nullopt;
    if (const auto& error = builds_[i]->error) {
      reject(shaders_[i], *error);
      planner_.reset();
      return std::nullopt;
    }
    compiled.pipelines[i] = builds_[i]->result;
  }
  if (!matricesPass()) return std::nullopt;
  return compiled;
}

bool Compilation::matricesPass() {
  for (const Shader& shader : shaders_) {
    const MatrixChecker::Status status = compiler_->matrixChecker->advance(shader.needs);
    if (!status.ended) return false;
    if (!status.failure) continue;
    record(shader, *status.failure);
    if (!lists(compiler_->failures_, shader.needs)) compiler_->failures_.push_back(*status.failure);
    planner_.reset();
    return false;
  }
  return true;
}

void Compilation::record(const Shader& shader, Failure failure) {
  if (lists(failures_, shader.needs)) {
    // The planner had been told and still needs this shader, so planning again would never end.
    fail(ErrorCode::compileFailed, "{}: {}", shader.label, failure.message);
  }
  failures_.push_back(std::move(failure));
}

void Compilation::reject(const Shader& shader, const Error& error) {
  if (error.code() != ErrorCode::compileFailed) error.raise();
  record(shader, {shader.needs, error.what()});
  if (const std::optional<Shader> trial = trialShaderFor(shader.needs, compiler_->caps)) {
    trial_ = compiler_->start(*trial, mode_ == Mode::background);
  }
}

bool Compilation::finishTrial() {
  if (!compiler_->advance(*trial_)) return false;
  const std::optional<Error> error = std::exchange(trial_, nullptr)->error;
  const bool recurs = error && error->code() == ErrorCode::compileFailed;
  if (recurs && !lists(compiler_->failures_, failures_.back().needs)) {
    compiler_->failures_.push_back(failures_.back());
  }
  return true;
}

}  // namespace wgemm::gpu

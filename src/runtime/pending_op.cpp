// The ways to compile: at once, in the background, and many problems side by side.
#include <list>

#include "runtime/callback.h"
#include "runtime/state.h"

namespace wgemm {
namespace {

using Mode = gpu::Compilation::Mode;

/// WebGPU cannot stop a compile. So only this many problems are begun at a time, which is enough to
/// keep a machine's cores busy.
constexpr std::size_t kProblemsAtOnce = 16;

/// A lazy operation begins with a single shader. The best for its first typical size is likely to
/// be among its final ones too.
Options firstOptions(Options options) {
  if (!options.lazy) return options;
  if (options.maxShaders >= 0) options.maxShaders = 1;
  if (options.typicalSizes.size() > 1) options.typicalSizes.resize(1);
  return options;
}

std::string labelOf(const CompileJob& job, std::size_t index, const std::string& ofAll) {
  const std::string own = job.options.label.empty() ? std::to_string(index) : job.options.label;
  return ofAll.empty() ? own : fmt::format("{}/{}", ofAll, own);
}

}  // namespace

PendingOp::State::State(std::shared_ptr<gpu::Compiler> compiler, AnyProblem problem,
                        Options options, Mode mode)
    : compiler(std::move(compiler)),
      problem(std::move(problem)),
      options(std::move(options)),
      first(this->compiler, this->problem, firstOptions(this->options), &Planner::shaders, mode) {}

Op PendingOp::State::get() {
  gpu::Compiled compiled = first.get();
  std::shared_ptr<gpu::Compilation> rest;
  if (options.lazy) {
    rest = std::make_shared<gpu::Compilation>(compiler, problem, options, &Planner::shaders,
                                              Mode::background);
    // It has planned by now, so a mistake in the options is this call's error.
    if (rest->ready()) rest->get();
  }
  Op op;
  op.state_ = std::make_shared<Op::State>(compiler->pools, options.label, std::move(compiled),
                                          std::move(rest));
  return op;
}

bool PendingOp::ready() const { return !state_ || state_->first.ready(); }

Result<Op> PendingOp::tryGet() const {
  return attemptAs(state_ ? state_->options.label : "",
                   [&] { return stateOf(state_, "PendingOp").get(); });
}

PendingOp Context::compileAsync(const AnyProblem& problem, const Options& options) const {
  PendingOp pending;
  if (state_) {
    state_->warnOfUnusedSettings(problem);
    pending.state_ = std::make_shared<PendingOp::State>(state_, problem, options, Mode::background);
  }
  return pending;
}

Result<Op> Context::tryCompile(const AnyProblem& problem, const Options& options) const {
  return attemptAs(options.label, [&] {
    stateOf(state_, "Context").warnOfUnusedSettings(problem);
    return PendingOp::State(state_, problem, options, Mode::blocking).get();
  });
}

Result<std::vector<Op>> Context::tryCompileAll(const std::vector<CompileJob>& jobs,
                                               const CompileAllOptions& options) const {
  return attempt([&] {
    stateOf(state_, "Context").pools->requireAlive();
    std::vector<Op> ops(jobs.size());
    std::list<std::pair<std::size_t, PendingOp>> running;
    std::size_t begun = 0;
    for (std::size_t done = 0; done < jobs.size();) {
      const auto isCancelled = [&] { return options.cancel != nullptr && *options.cancel; };
      for (; begun < jobs.size() && running.size() < kProblemsAtOnce && !isCancelled(); ++begun) {
        Options own = jobs[begun].options;
        own.label = labelOf(jobs[begun], begun, options.label);
        running.emplace_back(begun, compileAsync(jobs[begun].problem, own));
      }
      auto ended = running.end();
      gpu::waitUntil([&] {
        ended = std::ranges::find_if(running, [](const auto& job) { return job.second.ready(); });
        return ended != running.end() || isCancelled();
      });
      if (isCancelled()) {
        fail(ErrorCode::cancelled, "{} was cancelled after {} of {} problems",
             options.label.empty() ? "compileAll" : options.label, done, jobs.size());
      }
      const Op& op = ops[ended->first] = ended->second.get();
      running.erase(ended);
      ++done;
      if (options.onProgress) options.onProgress({done, jobs.size(), op.label()});
    }
    return ops;
  });
}

}  // namespace wgemm

// `Context::measure`, `tune`, `calibrate` and `sweep`: they run and time what the core asks for.
#include <chrono>
#include <limits>
#include <map>

#include "host/failure.h"
#include "runtime/probe_bench.h"
#include "runtime/state.h"
#include "runtime/stopwatch.h"
#include "runtime/timing.h"
#include "runtime/workbench.h"
#include "tune/ladder.h"
#include "tune/search.h"

namespace wgemm {
namespace {

/// Why a measurement has no time, or empty. A lost device is no kernel's fault, and is thrown.
std::string faultOf(const Result<Measurement>& measured) {
  if (!measured && measured.error().code() == ErrorCode::deviceLost) measured.error().raise();
  if (!measured) return measured.error().what();
  const Verification& found = measured.value().verification;
  return found.passed() ? "" : describeFailure(found);
}

bool isSet(const std::atomic<bool>* flag) { return flag != nullptr && *flag; }

Peaks measurePeaks(const gpu::Compiler& compiler, const std::vector<Probe>& probes,
                   double seconds) {
  const auto rate = [&](std::string_view peak) {
    const auto probe = std::ranges::find(probes, peak, &Probe::peak);
    if (probe == probes.end()) return 0.0;
    gpu::ProbeBench bench(compiler, {probe->shader});
    const std::optional<gpu::Record> record = bench.prepare(probe->run);
    return record ? probe->work / gpu::time(compiler.gpu, *record, seconds).median : 0.0;
  };
  return {rate("flopsPerSecond"), rate("matrixFlopsPerSecond"), rate("bytesPerSecond")};
}

Rung rungOf(const Step& step, const Result<Measurement>& result, const Sweep& earlier) {
  Rung rung{step.name, step.description, step.kernel, faultOf(result)};
  rung.wrong = result && !result.value().verification.passed();
  if (!rung.error.empty()) return rung;
  const Measurement& measured = result.value();
  const auto share = [&](double work, double peak) {
    return peak > 0 ? work / measured.seconds / peak : 0;
  };
  const Peaks& peaks = earlier.peaks;
  const bool onMatrices = measured.kernel.starts_with(kMatrixPrefix);
  rung.kernel = measured.kernel;
  rung.seconds = measured.seconds;
  rung.gigaflopsPerSecond = share(measured.flops, 1e9);
  rung.shareOfPeak =
      share(measured.flops, onMatrices ? peaks.matrixFlopsPerSecond : peaks.flopsPerSecond);
  rung.shareOfBandwidth = share(measured.bytes, peaks.bytesPerSecond);
  rung.resources = measured.resources;
  const Rung& first = earlier.rungs.empty() ? rung : earlier.rungs.front();
  if (first.name == "naive") rung.speedUp = first.seconds / rung.seconds;
  return rung;
}

}  // namespace

Result<Measurement> Context::tryMeasure(const AnyProblem& problem,
                                        const MeasureOptions& options) const {
  return attempt([&] {
    checkSeconds(options.seconds);
    Workload workload = workloadOf(problem, options.sizes, caps().limits, options.copies);
    const Op op = compile(workload.problem, options.options);
    op.wait();
    return gpu::Workbench(state_->gpu, std::move(workload))
        .measure(op, options.seconds, options.samples);
  });
}

Result<Tuned> Context::tryTune(const AnyProblem& problem, const TuneOptions& options) const {
  return attempt([&] {
    const Workload workload = workloadOf(problem, options.sizes, caps().limits);
    // This finds out which matrices and which syntax the device has.
    const Op present = compile(workload.problem);
    Search search(problem, caps(), options, present.state_->compiled()->failures, tuning());
    gpu::Workbench bench(state_->gpu, workload);

    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
      if (isSet(options.cancel)) return std::numeric_limits<double>::infinity();
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    Tuned tuned{.entry = {}, .trials = {}, .flops = workload.flops};
    std::map<std::string, Op> compiled;
    while (const std::optional<std::string> kernel = search.propose(elapsed())) {
      Result<Measurement> measured = attempt([&] {
        if (!compiled.contains(*kernel)) {
          std::erase_if(compiled,
                        [&](const auto& op) { return op.first != search.leader().kernel; });
          // In a context of its own, so that neither its pipeline nor its failure stays with ours.
          const Context apart(std::make_shared<State>(state_->gpu, caps(), state_->matrixChecker));
          const PendingOp pending = apart.compileAsync(workload.problem, {.kernel = *kernel});
          bench.keepBusyUntil(pending);
          compiled.emplace(*kernel, pending.get());
        }
        return bench.measure(compiled.at(*kernel), search.trialSeconds(), MeasureOptions{}.samples);
      });
      const Trial& trial = tuned.trials.emplace_back(
          Trial{*kernel, measured ? measured.value().seconds : 0, faultOf(measured)});
      search.report(trial);
      if (options.onTrial) options.onTrial(trial, {search.leader(), search.fraction(elapsed())});
    }
    tuned.entry = search.result();
    tuned.cancelled = isSet(options.cancel);
    addTuning({{tuned.entry}});
    return tuned;
  });
}

Result<Calibration> Context::tryCalibrate() const {
  return attempt([&] {
    stateOf(state_, "Context").pools->requireAlive();
    const std::vector<ProbeShader> probes = calibrationProbes(caps());
    std::vector<Shader> shaders(probes.size());
    std::ranges::transform(probes, shaders.begin(), &ProbeShader::shader);
    gpu::ProbeBench bench(*state_, shaders);
    const gpu::Stopwatch stopwatch(state_->gpu);
    Calibration calibration = wgemm::calibrate(caps(), probes, [&](const ProbeRun& run) {
      // Without a figure, the result would replace a calibration that has it.
      const std::optional<gpu::Record> record = bench.prepare(run, false);
      return record ? stopwatch.time(*record) : PassTime{.failed = true};
    });
    addTuning({.calibrations = {calibration}});
    return calibration;
  });
}

Result<Sweep> Context::trySweep(const SweepOptions& options) const {
  return attempt([&] {
    stateOf(state_, "Context").pools->requireAlive();
    const Ladder ladder = ladderFor(caps(), options);
    Sweep sweep{ladder.size, measurePeaks(*state_, ladder.probes, options.seconds), {}};
    for (const Step& step : ladder.steps) {
      sweep.cancelled = isSet(options.cancel);
      if (sweep.cancelled) break;
      const MeasureOptions how{.options = {.kernel = step.kernel}, .seconds = options.seconds};
      sweep.rungs.push_back(rungOf(step, tryMeasure(step.problem, how), sweep));
      if (options.onRung) {
        options.onRung(sweep.rungs.back(), sweep.rungs.size() - 1, ladder.steps.size());
      }
    }
    return sweep;
  });
}

}  // namespace wgemm

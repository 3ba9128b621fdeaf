// measure, tune and sweep. Of a time, all that counts is that there is one.
#include <atomic>

#include "check.h"

namespace client {
namespace {

using namespace wgemm;

Matmul varyingRows() { return {.a = {.shape = {upTo(8), 8}}, .b = {.shape = {8, 8}}}; }

void checkMeasure(const Context& context) {
  const Measurement m = context.measure(varyingRows(), {.options = {.kernel = "naive"},
                                                        .sizes = {.a = {.shape = {2, 8}}},
                                                        .seconds = 0.001,
                                                        .samples = 0,
                                                        .copies = 2});
  CHECK(m.kernel.starts_with("naive") && m.verification.passed() && m.verification.checked == 16);
  CHECK(m.seconds > 0 && m.flops == 256 && m.bytes == 384 && m.resources.threads > 0);
}

void checkTune(const Context& context) {
  std::atomic<bool> cancel = false;
  std::size_t reported = 0;
  const auto onTrial = [&](const Trial& trial, const TuneProgress& progress) {
    CHECK(trial.error.empty() && trial.seconds > 0);
    CHECK(!progress.leader.kernel.empty() && progress.fraction >= 0);
    ++reported;
    cancel = true;
  };
  const Tuned tuned = context.tune(varyingRows(), {.seconds = 60,
                                                   .sizes = {.a = {.shape = {2, 8}}},
                                                   .family = "naive",
                                                   .onTrial = onTrial,
                                                   .cancel = &cancel});
  CHECK(tuned.cancelled && reported > 0 && tuned.trials.size() == reported && tuned.flops == 256);
  CHECK(tuned.entry.sizes[1] == 2 && tuned.entry.seconds > 0 && !tuned.entry.defaultKernel.empty());

  TuningTable table = TuningTable::parse(toJson(context.tuning()));
  CHECK(table.entries == std::vector{tuned.entry});
  TuningEntry newer = tuned.entry;
  newer.kernel = "naive";
  table.merge({{newer}});
  CHECK(table.entries == std::vector{newer});
}

void checkSweep(const Context& context) {
  std::atomic<bool> cancel = false;
  const auto onRung = [&](const Rung& rung, std::size_t index, std::size_t count) {
    CHECK(rung.name == "naive" && index == 0 && count == 2);
    cancel = true;
  };
  const Sweep sweep = context.sweep({.size = 8,
                                     .rungs = {"naive", "auto"},
                                     .seconds = 0.001,
                                     .onRung = onRung,
                                     .cancel = &cancel});
  CHECK(sweep.size == 8 && sweep.cancelled && sweep.rungs.size() == 1);
  CHECK(sweep.peaks.flopsPerSecond > 0 && sweep.peaks.bytesPerSecond > 0);
  const Rung& rung = sweep.rungs.at(0);
  CHECK(rung.error.empty() && rung.kernel.starts_with("naive") && !rung.description.empty());
  CHECK(rung.seconds > 0 && rung.gigaflopsPerSecond > 0 && rung.speedUp == 1);
}

}  // namespace

void checkMeasuring(const wgemm::Context& context) {
  checkMeasure(context);
  checkTune(context);
  checkSweep(context);
}

}  // namespace client

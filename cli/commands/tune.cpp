#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "device.h"
#include "files/tuning_file.h"
#include "interrupt.h"
#include "json/forms.h"
#include "options/settings.h"
#include "options/spelling.h"
#include "options/warning.h"
#include "problem_list.h"
#include "tune/search.h"
#include "tune/workload.h"

namespace wgemm::cli {
namespace {

void showTrial(const Trial& trial, const TuneProgress& progress) {
  const std::string outcome =
      trial.error.empty() ? fmt::format("{:.4f} ms", trial.seconds * 1e3) : "failed";
  fmt::print(stderr, "{:3.0f}% {:>13} {} {}{}{}\n", progress.fraction * 100, outcome,
             trial.kernel == progress.leader.kernel ? '*' : ' ', trial.kernel,
             trial.error.empty() ? "" : ": ", trial.error);
}

void printResult(const Case& sketched, const Tuned& tuned) {
  const auto row = [&](std::string_view label, const std::string& kernel, double seconds) {
    fmt::print("  {:8} {:10.4f} ms {:10.1f} GFLOP/s  {}\n", label, seconds * 1e3,
               tuned.flops / seconds * 1e-9, kernel);
  };
  const TuningEntry& entry = tuned.entry;
  fmt::print("{}: {} trial(s){}\n", sketched.title, tuned.trials.size(),
             tuned.cancelled ? ", then cancelled" : "");
  if (entry.defaultSeconds > 0) row("default:", entry.defaultKernel, entry.defaultSeconds);
  row("best:", entry.kernel, entry.seconds);
  std::fflush(stdout);
}

struct TuneCommand {
  void addOptions(const Command& command) {
    command.option("--seconds", "X", "The budget for each problem (default 10)",
                   into(options.seconds, parseFloat));
    command.option("--family", "NAME", "Try only this family against the present choice",
                   into(options.family, parseKernel));
    device.addOptions(command);
    addJsonFlag(command, json);
    addSketches(command, sketch);
    command.subcommand("file", "Each problem that a file lists, one on a line")
        .required("file", "FILE", "With lines such as `matmul 1x4096x4096 --dtype f16`",
                  into(listFile));
  }

  [[nodiscard]] std::vector<Case> readCases(const DeviceCaps& caps) const {
    if (!listFile) return {sketch(caps)};
    checkSeconds(options.seconds);
    // A search makes all of its checks as it begins, and needs no GPU for that.
    return readProblemList(*listFile, caps, [&](const Case& sketched) {
      const Search search(sketched.problem, caps,
                          {.sizes = sketched.sizes(), .family = options.family});
    });
  }

  void run() {
    const std::string path = device.writableTablePath();
    const TuningTable earlier = readTuningWithWarnings(path);
    const Context context = Context::open(device.adapter);
    context.addTuning(earlier);
    const std::vector<Case> cases = readCases(context.caps());
    for (const Case& sketched : cases) warn(sketched.warnings);
    checkWritable(path);

    options.onTrial = showTrial;
    options.cancel = catchInterrupt();
    fmt::print(stderr, "{}\nCtrl-C ends the search, and keeps the best so far.\n",
               device.describe());
    nlohmann::json results = nlohmann::json::array();
    for (const Case& sketched : cases) {
      fmt::print(stderr, "\n{}\n", sketched.title);
      options.sizes = sketched.sizes();
      const Tuned tuned = context.tune(sketched.problem, options);
      if (!json) printResult(sketched, tuned);
      results.emplace_back(tuned)["problem"] = problemToJson(sketched.problem);
      mergeIntoFile(path, {{tuned.entry}});
      if (tuned.cancelled) break;
    }
    fmt::print(stderr, "Saved in {}\n", path);
    if (json)
      fmt::print("{}\n", nlohmann::json{{"table", path}, {"results", results}}.dump(
                             2, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  Sketch sketch;
  std::optional<std::string> listFile;
  DeviceChoice device;
  TuneOptions options;
  bool json = false;
};

}  // namespace

void addTune(const Command& program) {
  addCommand<TuneCommand>(program, "tune", "Find the fastest kernel on this device, and keep it");
}

}  // namespace wgemm::cli

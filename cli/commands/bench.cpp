#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "device.h"
#include "json/forms.h"
#include "options/settings.h"
#include "options/sketch.h"
#include "options/spelling.h"
#include "options/warning.h"
#include "race.h"

namespace wgemm::cli {
namespace {

struct BenchCommand {
  void addOptions(const Command& command) {
    command.option("--kernel", "NAME", "Force a kernel, or `auto`. Repeat it to compare several",
                   [this](std::string_view field, const std::string& text) {
                     kernels.push_back(parseKernel(field, text));
                   });
    command.option("--seconds", "X",
                   "Time each for this long, after half as long a warm-up (default 1)",
                   into(options.seconds, parseFloat));
    command.option("--samples", "N", "Outputs to check, or 0 for all (default 1024)",
                   into(options.samples, parseInteger, 0));
    command.option("--copies", "N",
                   "Take turns among N copies of B, or of K and V, to defeat the cache (default: "
                   "as many as constant or quantized weights need)",
                   into(options.copies, parseInteger, 1));
    device.addOptions(command);
    device.addUntunedFlag(command);
    addJsonFlag(command, json);
    addSketches(command, sketch);
  }

  void run() {
    if (kernels.empty()) kernels.emplace_back();
    const Context context = device.open();
    const Case sketched = sketch(context.caps());
    warn(sketched.warnings);
    options.options = device.optionsFor({});
    options.sizes = sketched.sizes();
    const std::vector<Entrant> entrants = race(context, sketched.problem, kernels, options);
    if (json) {
      nlohmann::json report{{"adapter", context.caps().description},
                            {"implementation", context.caps().implementation},
                            {"problem", problemToJson(sketched.problem)}};
      for (const Entrant& entrant : entrants) report["results"].push_back(toJson(entrant));
      fmt::print("{}\n", report.dump(2));
    } else {
      fmt::print("{}\n\n{}\n", device.describe(), sketched.title);
      printTable(entrants);
    }
    requireSuccess(entrants);
  }

  Sketch sketch;
  DeviceChoice device;
  MeasureOptions options{.seconds = 1};
  std::vector<std::string> kernels;
  bool json = false;
};

}  // namespace

void addBench(const Command& program) {
  addCommand<BenchCommand>(program, "bench", "Check and time kernels on random data");
}

}  // namespace wgemm::cli

#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "job.h"
#include "json/forms.h"
#include "measure.h"
#include "options/settings.h"
#include "options/spelling.h"

namespace wgemm::cli {
namespace {

struct BenchCommand {
  void addOptions(const Command& command) {
    command.option("--kernel", "NAME", "Force a kernel, or `auto`. Repeat it to compare several",
                   [this](std::string_view, const std::string& text) {
                     kernels.push_back(parseKernel(text));
                   });
    command.option(
        "--seconds", "X", "Time each for this long, after half as long a warm-up (default 1)",
        [this](std::string_view field, const std::string& text) { readSeconds(field, text); });
    command.option("--samples", "N", "Outputs to check, or 0 for all (default 1024)",
                   into(options.samples, parseInteger, 0));
    command.option("--rotate", "N", "Take turns among N copies of the weights, to defeat the cache",
                   into(options.copies, parseInteger, 1));
    addAdapterOptions(command, open);
    addJsonFlag(command, json);
    addSketches(command, sketch);
  }

  void readSeconds(std::string_view field, const std::string& text) {
    const double seconds = parseFloat(field, text);
    if (seconds < 0 || seconds > 3600) failInvalid("{} is {}; expected 0 to 3600", field, text);
    options.timing.seconds = seconds;
    options.timing.warmUpSeconds = seconds / 2;
  }

  void run() {
    constexpr std::int64_t kMaxCopies = 1024;
    if (options.copies > kMaxCopies)
      failInvalid("--rotate is {}; expected at most {}", options.copies, kMaxCopies);
    if (kernels.empty()) kernels.emplace_back();
    const Context context = Context::open(open);
    const Case sketched = sketch(context.caps());
    const std::vector<Measurement> measurements = measure(context, sketched, kernels, options);
    if (json) {
      nlohmann::json report{{"adapter", context.caps().description},
                            {"implementation", context.caps().implementation},
                            {"problem", problemToJson(sketched.problem)}};
      for (const Measurement& measurement : measurements)
        report["results"].push_back(toJson(measurement));
      fmt::print("{}\n", report.dump(2));
    } else {
      fmt::print("{}\n\n{}\n", describeAdapter(open), sketched.title);
      printTable(measurements);
    }
    requireSuccess(measurements);
  }

  Sketch sketch;
  OpenOptions open;
  MeasureOptions options;
  std::vector<std::string> kernels;
  bool json = false;
};

}  // namespace

void addBench(const Command& program) {
  addCommand<BenchCommand>(program, "bench", "Check and time kernels on random data");
}

}  // namespace wgemm::cli

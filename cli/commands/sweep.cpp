#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "device.h"
#include "interrupt.h"
#include "json/forms.h"
#include "options/settings.h"
#include "options/spelling.h"
#include "tune/ladder.h"

namespace wgemm::cli {
namespace {

void printRow(const Rung& rung, std::size_t index, std::size_t /*count*/) {
  if (index == 0) {
    fmt::print("{:16}{:>11}{:>11}{:>10}{:>9}{:>14}{:>6}{:>8}  {}\n", "rung", "median ms", "GFLOP/s",
               "speed-up", "of peak", "of bandwidth", "sums", "memory", "kernel");
  }
  const auto known = [](double value, std::string_view unit) {
    return value > 0 ? fmt::format("{:.1f}{}", value, unit) : "-";
  };
  if (rung.error.empty()) {
    fmt::print("{:16}{:11.4f}{:11.1f}{:>10}{:>9}{:>14}{:6}{:8}  {}\n", rung.name,
               rung.seconds * 1e3, rung.gigaflopsPerSecond, known(rung.speedUp, "x"),
               known(rung.shareOfPeak * 100, "%"), known(rung.shareOfBandwidth * 100, "%"),
               rung.resources.sumsPerThread, rung.resources.workgroupBytes, rung.kernel);
  } else {
    fmt::print("{:16}  {}: {}\n", rung.name, rung.wrong ? "WRONG" : "not timed", rung.error);
  }
  std::fflush(stdout);
}

void printLegend(const Sweep& sweep) {
  const Peaks& peaks = sweep.peaks;
  fmt::print("\nEach time is of {0}x{0}x{0}, verified against float64. ", sweep.size);
  fmt::print("Sums are a thread's, and memory is a workgroup's, in bytes.\n");
  fmt::print("Measured peaks: {:.1f} GFLOP/s in f32, ", peaks.flopsPerSecond * 1e-9);
  if (peaks.matrixFlopsPerSecond > 0) {
    fmt::print("{:.1f} on subgroup matrices, ", peaks.matrixFlopsPerSecond * 1e-9);
  }
  fmt::print("and {:.1f} GB/s.\n", peaks.bytesPerSecond * 1e-9);
}

std::string csvField(std::string_view text) {
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

void printCsv(const Sweep& sweep) {
  fmt::print(
      "name,size,seconds,gigaflopsPerSecond,speedUp,shareOfPeak,shareOfBandwidth,"
      "sumsPerThread,workgroupBytes,kernel,error\n");
  for (const Rung& rung : sweep.rungs) {
    fmt::print("{},{},{:.6g},{:.6g},{:.4g},{:.4g},{:.4g},{},{},{},{}\n", rung.name, sweep.size,
               rung.seconds, rung.gigaflopsPerSecond, rung.speedUp, rung.shareOfPeak,
               rung.shareOfBandwidth, rung.resources.sumsPerThread, rung.resources.workgroupBytes,
               csvField(rung.kernel), csvField(rung.error));
  }
}

struct SweepCommand {
  void addOptions(const Command& command) {
    command.option("--size", "N", "Of the square matrices (default: to suit the adapter)",
                   into(options.size, parseInteger, 1));
    command.option("--rung", "NAME", "Run only this one. It may be repeated",
                   [this](std::string_view field, const std::string& text) {
                     const std::vector<std::string_view> names = rungNames();
                     options.rungs.emplace_back(names[parseChoice(field, text, names)]);
                   });
    command.option("--seconds", "X", "Time each for this long (default 0.2)",
                   into(options.seconds, parseFloat));
    device.addOptions(command);
    addJsonFlag(command, json);
    command.flag("--csv", csv, "Print CSV");
  }

  void run() {
    if (json && csv) failInvalid("--json and --csv are both given; expected one at most");
    const Context context = device.open();
    const bool asTable = !json && !csv;
    if (asTable) {
      fmt::print("{}\n\n", device.describe());
      options.onRung = printRow;
    }
    options.cancel = catchInterrupt();
    const Sweep sweep = context.sweep(options);
    if (asTable) printLegend(sweep);
    if (csv) printCsv(sweep);
    if (json) {
      nlohmann::json report = sweep;
      report["adapter"] = context.caps().description;
      report["implementation"] = context.caps().implementation;
      fmt::print("{}\n", report.dump(2));
    }
    const auto wrong = std::ranges::find(sweep.rungs, true, &Rung::wrong);
    if (wrong != sweep.rungs.end()) {
      fail(ErrorCode::internal, "the rung {} is wrong: {}", wrong->name, wrong->error);
    }
  }

  DeviceChoice device;
  SweepOptions options;
  bool json = false, csv = false;
};

}  // namespace

void addSweep(const Command& program) {
  addCommand<SweepCommand>(program, "sweep", "Time a series of kernels, from naive to fastest");
}

}  // namespace wgemm::cli

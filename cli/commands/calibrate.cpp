#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "device.h"
#include "files/tuning_file.h"
#include "json/forms.h"
#include "options/settings.h"
#include "support/fail.h"
#include "table/key.h"

namespace wgemm::cli {
namespace {

void printCalibration(const Calibration& calibration) {
  const auto row = [](std::string_view label, double value, int decimals, std::string_view unit) {
    fmt::print("  {:26} {}\n", label,
               value > 0 ? fmt::format("{:.{}f}{}", value, decimals, unit) : "not measured");
  };
  row("compute units", calibration.computeUnits, 0, "");
  row("f32 peak", calibration.flopsPerSecond * 1e-9, 1, " GFLOP/s");
  row("subgroup matrices' peak", calibration.matrixFlopsPerSecond * 1e-9, 1, " GFLOP/s");
  row("memory bandwidth", calibration.bytesPerSecond * 1e-9, 1, " GB/s");
  row("launch of a dispatch", calibration.launchSeconds * 1e6, 1, " us");
  row("workgroup memory per unit", calibration.workgroupBytesPerUnit / 1024.0, 0, " KiB");
  row("registers per thread", calibration.registersPerThread, 0, "");
  row("spread of the samples", calibration.spread, 2, "x");
}

struct CalibrateCommand {
  void addOptions(const Command& command) {
    device.addOptions(command);
    addJsonFlag(command, json);
  }

  void run() const {
    const std::string path = device.writableTablePath();
    static_cast<void>(readTuning(path));  // A damaged table is refused before any work is done.
    const Context context = Context::open(device.adapter);
    checkWritable(path);

    const Calibration calibration = context.calibrate();
    if (!hasFigures(calibration)) {
      failInvalid(
          "the device gave no steady timings, so nothing is saved; try again when it is idle");
    }
    if (!json) {
      fmt::print("{}\n", device.describe());
      printCalibration(calibration);
      std::fflush(stdout);
    }
    mergeIntoFile(path, context.tuning());
    fmt::print(stderr, "Saved in {}\n", path);
    if (json)
      fmt::print("{}\n", nlohmann::json{{"table", path}, {"calibration", calibration}}.dump(
                             2, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  DeviceChoice device;
  bool json = false;
};

}  // namespace

void addCalibrate(const Command& program) {
  addCommand<CalibrateCommand>(program, "calibrate",
                               "Measure this device for the planner, and keep the result");
}

}  // namespace wgemm::cli

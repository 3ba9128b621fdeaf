#include "planning.h"

#include <nlohmann/json.hpp>

#include "files/input.h"
#include "json/forms.h"
#include "options/settings.h"
#include "options/warning.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

/// The file holds a `DeviceCaps`, or the list that `wgemm devices --json` prints.
DeviceCaps readCaps(const std::string& path) {
  const nlohmann::json json = parseShallowJson(readText(path), path);
  const nlohmann::json& first = json.is_array() && !json.empty() ? json.front() : json;
  try {
    return (first.contains("caps") ? first.at("caps") : first).get<DeviceCaps>();
  } catch (const Error& error) {
    failInvalid("{}: {}", path, error.what());
  }
}

}  // namespace

void Planning::addOptions(const Command& command) {
  addKernelOption(command, options);
  device.addOptions(command);
  device.addUntunedFlag(command);
  command.option("--caps", "FILE", "Plan for the device that `wgemm devices --json` described",
                 into(capsFile));
  addJsonFlag(command, json);
  addSketches(command, sketch);
}

Planned Planning::plan() const {
  const Options how = device.optionsFor(options.kernel);
  if (capsFile) {
    if (device.adapter.defaultLimits || !device.adapter.adapter.empty()) {
      failInvalid(
          "--caps stands in for a device, so it goes with neither --adapter nor --default-limits");
    }
    const DeviceCaps caps = readCaps(*capsFile);
    const Case sketched = sketch(caps);
    warn(sketched.warnings);
    return {sketched, caps, Planner(sketched.problem, caps, how, {}, device.table())};
  }
  const Context context = device.open();
  const Case sketched = sketch(context.caps());
  warn(sketched.warnings);
  return {sketched, context.caps(), context.compile(sketched.problem, how).planner()};
}

}  // namespace wgemm::cli

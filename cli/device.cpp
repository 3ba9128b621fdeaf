#include "device.h"

#include <filesystem>

#include "files/tuning_file.h"
#include "runtime/adapters.h"
#include "support/fail.h"

namespace wgemm::cli {

void DeviceChoice::addOptions(const Command& command) {
  command.option("--adapter", "NAME",
                 "Part of a name that `wgemm devices` lists (default: the first)",
                 into(adapter.adapter));
  command.flag("--default-limits", adapter.defaultLimits,
               "WebGPU's default limits, and no optional feature");
  command.option("--tuning", "FILE", "The tuning table (default: wgemm/tuning.json in your cache)",
                 into(tuningFile));
}

void DeviceChoice::addUntunedFlag(const Command& command) {
  command.flag("--untuned", untuned, "Use no tuning table, not even the one that wgemm ships");
}

Context DeviceChoice::open() const {
  const TuningTable tuning = table();
  Context context = Context::open(adapter);
  context.addTuning(tuning);
  return context;
}

std::string DeviceChoice::describe() const {
  const gpu::AdapterInfo info = gpu::findAdapter(adapter);
  if (info.kind == "cpu") return fmt::format("{}: software on the CPU, not a GPU", info.name);
  return fmt::format("{}: a GPU, through {}", info.name, info.backend);
}

std::string DeviceChoice::writableTablePath() const {
  std::string path = tuningFile ? *tuningFile : defaultTuningPath();
  if (path.empty()) failInvalid("there is no cache folder for the table; give --tuning FILE");
  return path;
}

TuningTable DeviceChoice::table() const {
  if (untuned && tuningFile) failInvalid("--untuned and --tuning contradict each other");
  if (untuned) return {};
  if (tuningFile) {
    if (!std::filesystem::exists(*tuningFile)) {
      fmt::print(stderr, "note: there is no {} yet, so nothing is tuned\n", *tuningFile);
    }
    return readTuningWithWarnings(*tuningFile);
  }
  const std::string path = defaultTuningPath();
  Result<TuningTable> table = attempt([&] { return readTuningWithWarnings(path); });
  if (table) return table.value();
  fmt::print(stderr, "note: running untuned, as {}\n", table.error().what());
  return {};
}

}  // namespace wgemm::cli

// Calibration, for js/src/calibrate.ts.
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "table/lookup.h"
#include "tune/calibrate.h"
#include "wasm/mailbox.h"

namespace wgemm::wasm {

/// `calibrate` blocks on its timer, which JavaScript cannot. So each step runs it from the start on
/// the times that are known, up to the first run that has none. That takes microseconds.
struct Replay {
  DeviceCaps caps;
  std::vector<ProbeShader> probes;
  std::vector<PassTime> times;
};

/// Takes the caps. Gives the shaders as the text, and its address as a number.
WGEMM_EXPORT(calibrationCreate)() {
  return statusOf([] {
    auto replay = std::make_unique<Replay>();
    replay->caps = readRequest().get<DeviceCaps>();
    replay->probes = calibrationProbes(replay->caps);
    nlohmann::json shaders;
    for (const ProbeShader& probe : replay->probes) shaders.push_back(probe.shader);
    mailbox().text = shaders.dump();
    NumberWriter().add(reinterpret_cast<std::uintptr_t>(replay.release()));
  });
}

WGEMM_EXPORT(calibrationDestroy)(const Replay* replay) { delete replay; }

/// Gives the next run to time, or else the calibration.
WGEMM_EXPORT(calibrationPropose)(const Replay* replay) {
  return statusOf([&] {
    std::size_t next = 0;
    const auto recorded = [&](const ProbeRun& run) {
      if (next == replay->times.size()) throw run;
      return replay->times[next++];
    };
    try {
      mailbox().text = nlohmann::json(calibrate(replay->caps, replay->probes, recorded)).dump();
    } catch (const ProbeRun& run) {
      mailbox().text = nlohmann::json(run).dump();
    }
  });
}

WGEMM_EXPORT(calibrationReport)(Replay* replay, double wall, double gpu, bool failed) {
  return statusOf([&] { replay->times.push_back({wall, gpu, failed}); });
}

/// Takes [caps, the text of a table]. Gives the calibration that serves the device, or null.
WGEMM_EXPORT(calibrationFind)() {
  return statusOf([] {
    const nlohmann::json request = readRequest();
    const TuningTable table = TuningTable::parse(request.at(1).get_ref<const std::string&>());
    const Calibration* found = calibrationFor(table, request.at(0).get<DeviceCaps>());
    mailbox().text = (found != nullptr ? nlohmann::json(*found) : nlohmann::json()).dump();
  });
}

}  // namespace wgemm::wasm

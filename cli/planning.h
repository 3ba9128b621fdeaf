// What `wgemm explain` and `wgemm emit` have in common: a problem without data, and its planner.
#pragma once

#include "device.h"
#include "options/sketch.h"

namespace wgemm::cli {

struct Planned {
  Case sketched;
  DeviceCaps caps;
  Planner planner;
};

struct Planning {
  void addOptions(const Command& command);
  /// On a real device the shaders are compiled too, so the planner knows of any that fail.
  [[nodiscard]] Planned plan() const;

  Sketch sketch;
  DeviceChoice device;
  Options options;
  std::optional<std::string> capsFile;
  bool json = false;
};

}  // namespace wgemm::cli

#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "json/forms.h"
#include "options/settings.h"
#include "runtime/adapters.h"
#include "support/names.h"

namespace wgemm::cli {
namespace {

std::string matricesOf(const DeviceCaps& caps) {
  if (!caps.subgroupMatrix) return "no";
  if (!caps.matrixConfigs) return "yes";
  std::vector<std::string> configs;
  for (const MatrixConfig& config : *caps.matrixConfigs) {
    configs.push_back(fmt::format("{}x{}x{} {} to {}", config.m, config.n, config.k,
                                  nameOf(config.input), nameOf(config.result)));
  }
  return fmt::format("{}", fmt::join(configs, ", "));
}

std::string subgroupsOf(const DeviceCaps& caps) {
  if (!caps.subgroups) return "no";
  if (caps.subgroupMinSize == caps.subgroupMaxSize)
    return fmt::format("of {}", caps.subgroupMinSize);
  return fmt::format("of {} to {}", caps.subgroupMinSize, caps.subgroupMaxSize);
}

void printAdapter(const gpu::AdapterInfo& adapter) {
  const auto row = [](std::string_view name, const std::string& value) {
    fmt::print("  {:<19}{}\n", name, value);
  };
  const DeviceCaps& caps = adapter.caps;
  fmt::print("{}\n", adapter.name);
  row("kind",
      fmt::format("{}, through {} and {}", adapter.kind, caps.implementation, adapter.backend));
  row("shader-f16", caps.shaderF16 ? "yes" : "no");
  row("subgroups", subgroupsOf(caps));
  row("subgroup matrices", matricesOf(caps));
  row("timestamps", adapter.timestamps ? "yes" : "no");
  row("workgroup",
      fmt::format("{} invocations, {} KiB", caps.limits.maxComputeInvocationsPerWorkgroup,
                  caps.limits.maxComputeWorkgroupStorageSize >> 10));
  row("largest binding", fmt::format("{} MiB", caps.limits.maxStorageBufferBindingSize >> 20));
  row("largest buffer", fmt::format("{} MiB", caps.limits.maxBufferSize >> 20));
}

struct DevicesCommand {
  void addOptions(const Command& command) { addJsonFlag(command, json); }

  void run() const {
    const std::vector<gpu::AdapterInfo> adapters = gpu::listAdapters();
    if (adapters.empty())
      fail(ErrorCode::noAdapter, "WebGPU finds no adapter; is a GPU driver installed?");
    if (!json) {
      for (const gpu::AdapterInfo& adapter : adapters) printAdapter(adapter);
      return;
    }
    nlohmann::json list;
    for (const gpu::AdapterInfo& adapter : adapters) {
      list.push_back({{"name", adapter.name},
                      {"kind", adapter.kind},
                      {"backend", adapter.backend},
                      {"timestamps", adapter.timestamps},
                      {"caps", adapter.caps}});
    }
    fmt::print("{}\n", list.dump(2));
  }

  bool json = false;
};

}  // namespace

void addDevices(const Command& program) {
  addCommand<DevicesCommand>(program, "devices", "List the adapters, the default one first");
}

}  // namespace wgemm::cli

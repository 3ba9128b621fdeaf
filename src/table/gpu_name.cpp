#include "table/gpu_name.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/text.h"
#include "table/key.h"

namespace wgemm {
namespace {

struct Vendor {
  std::string_view name;           ///< As a browser spells it.
  std::string_view brands;         ///< A word of each of its GPUs' names.
  std::string_view architectures;  ///< The first words of Dawn's names for them.
};

/// The last ones also name drivers for others' GPUs.
constexpr std::array<Vendor, 13> kVendors{{
    {"nvidia", "nvidia-geforce-quadro-tesla",
     "fermi-kepler-maxwell-pascal-volta-turing-ampere-lovelace-hopper-blackwell"},
    {"amd", "amd-radeon", "gcn-rdna-cdna"},
    {"intel", "intel", "gen-xe"},
    {"apple", "apple", "common-metal"},
    {"qualcomm", "qualcomm-adreno", "adreno"},
    {"arm", "arm-mali-immortalis", "midgard-bifrost-valhall-gen"},
    {"img-tec", "img-powervr", "rogue-furian"},
    {"samsung", "samsung-xclipse", "rdna"},
    {"huawei", "huawei-maleoon", "maleoon"},
    {"broadcom", "broadcom-v3d", "videocore"},
    {"google", "google-swiftshader", "swiftshader"},
    {"mesa", "mesa-llvmpipe", "software"},
    {"microsoft", "microsoft", "warp"},
}};

bool shareWord(std::string_view words, std::string_view others) {
  while (!words.empty()) {
    const std::string_view word = takeUntil(words, '-');
    for (std::string_view rest = others; !rest.empty();) {
      if (takeUntil(rest, '-') == word) return true;
    }
  }
  return false;
}

/// What an `adapter` says of its GPU.
struct GpuName {
  const Vendor* vendor = nullptr;
  bool isHidden = false;
  std::string_view architecture{};  ///< Empty if unknown.
};

GpuName readGpuName(std::string_view adapter) {
  const auto vendor = std::ranges::find_if(
      kVendors, [&](const Vendor& one) { return shareWord(adapter, one.brands); });
  if (vendor == kVendors.end()) return {};
  if (adapter == vendor->name) return {&*vendor, true};
  if (!adapter.starts_with(vendor->name)) return {&*vendor};
  const std::string_view rest = adapter.substr(vendor->name.size() + 1);
  if (!shareWord(rest.substr(0, rest.find('-')), vendor->architectures)) return {&*vendor};
  return {&*vendor, true, rest};
}

bool mayBeOneGpu(const GpuName& x, const GpuName& y) {
  return x.vendor != nullptr && x.vendor == y.vendor && x.isHidden != y.isHidden &&
         (x.architecture.empty() || y.architecture.empty() || x.architecture == y.architecture);
}

/// Up to two different adapters of the table, other than `own`, that may be this GPU.
std::vector<std::string_view> namesFor(const GpuName& gpu, const TuningTable& table,
                                       std::string_view own) {
  std::vector<std::string_view> names;
  std::string_view last = own;
  const auto consider = [&](std::string_view adapter) {
    if (adapter == std::exchange(last, adapter) || adapter == own || names.size() == 2) return;
    if ((names.empty() || adapter != names[0]) && mayBeOneGpu(gpu, readGpuName(adapter)))
      names.push_back(adapter);
  };
  for (const TuningEntry& entry : table.entries) consider(entry.adapter);
  for (const Calibration& calibration : table.calibrations) consider(calibration.adapter);
  return names;
}

}  // namespace

std::string_view otherNameIn(const TuningTable& table, const DeviceCaps& caps) {
  const std::string own = adapterOf(caps);
  GpuName device = readGpuName(own);
  if (device.vendor == nullptr) device.vendor = readGpuName(lowerCase(caps.vendor)).vendor;
  device.isHidden = device.isHidden || caps.description.empty();
  // wgpu-native calls every CPU "software", and Safari repeats the vendor.
  if (caps.architecture != "software" && caps.architecture != caps.vendor)
    device.architecture = caps.architecture;

  const std::vector<std::string_view> names = namesFor(device, table, own);
  if (names.size() != 1 || !namesFor(readGpuName(names[0]), table, own).empty()) return {};
  return names[0];
}

}  // namespace wgemm

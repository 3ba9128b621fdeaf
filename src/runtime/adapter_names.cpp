#include "runtime/adapter_names.h"

#include <map>

#include "runtime/callback.h"

namespace wgemm::gpu {
namespace {

/// By its id, as wgpu-native puts the driver's name in `vendor`.
std::string vendorOf(const WGPUAdapterInfo& info) {
  // Metal gives wgpu-native no id, and Asahi's driver gives Mesa's.
  if (stringOf(info.device).starts_with("Apple")) return "apple";
  const std::map<std::uint32_t, std::string> vendors{
      {0x1002, "amd"},          {0x1010, "img-tec"},  {0x106B, "apple"},
      {0x10DE, "nvidia"},       {0x13B5, "arm"},      {0x1414, "microsoft"},
      {0x144D, "samsung"},      {0x14E4, "broadcom"}, {0x19E5, "huawei"},
      {0x1AE0, "google"},       {0x5143, "qualcomm"}, {0x8086, "intel"},
      {0x10002, "verisilicon"}, {0x10005, "mesa"},    {0x4D4F4351, "qualcomm"}};
  const auto found = vendors.find(info.vendorID);
  return found == vendors.end() ? "" : found->second;
}

/// Dawn goes by the ids alone, and so calls Asahi's GPUs "software" as it does lavapipe.
std::string architectureOf(const WGPUAdapterInfo& info) {
  std::string name = stringOf(info.architecture);
  if (!name.empty() && name != "software") return name;
  return info.adapterType == WGPUAdapterType_CPU ? "software" : "";
}

std::string backendOf(const WGPUAdapterInfo& info) {
  switch (info.backendType) {
    case WGPUBackendType_Vulkan:
      return "vulkan";
    case WGPUBackendType_Metal:
      return "metal";
    case WGPUBackendType_D3D12:
      return "d3d12";
    default:
      return "";
  }
}

/// A browser has no ids. Its `device` is a number, and its `description` the name, if it tells
/// them.
void readBrowsersNames(const WGPUAdapterInfo& info, DeviceCaps& caps) {
  const bool isAsahi = stringOf(info.vendor) == "mesa" &&
                       stringOf(info.architecture) == "software" &&
                       info.adapterType != WGPUAdapterType_CPU;
  caps.vendor = isAsahi ? "apple" : stringOf(info.vendor);
  caps.description = stringOf(info.description);
}

}  // namespace

void readNames(const WGPUAdapterInfo& info, DeviceCaps& caps) {
  if (info.backendType == WGPUBackendType_WebGPU) {
    readBrowsersNames(info, caps);
  } else {
    caps.vendor = vendorOf(info);
    caps.description = stringOf(info.device);
  }
  caps.architecture = architectureOf(info);
  caps.backend = backendOf(info);
}

}  // namespace wgemm::gpu

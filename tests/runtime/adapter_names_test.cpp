// What each implementation reports, as read in its source, and what the planner is told of it.
#include "runtime/adapter_names.h"

#include "devices.h"
#include "runtime/callback.h"

namespace wgemm::test {
namespace {

/// Vendor, architecture and backend.
std::string namesFor(std::uint32_t vendorId, std::string_view architecture, std::string_view device,
                     WGPUAdapterType type, WGPUBackendType backend = WGPUBackendType_Vulkan) {
  WGPUAdapterInfo info{};
  info.vendorID = vendorId;
  info.architecture = gpu::viewOf(architecture);
  info.device = gpu::viewOf(device);
  info.adapterType = type;
  info.backendType = backend;
  DeviceCaps caps;
  gpu::readNames(info, caps);
  EXPECT_EQ(caps.description, device);
  return caps.vendor + "/" + caps.architecture + "/" + caps.backend;
}

TEST(AdapterNames, OnlyACpuIsSoftware) {
  constexpr auto kCpu = WGPUAdapterType_CPU;
  EXPECT_EQ(namesFor(0x10005, "software", "Apple M1 (G13G B1)", WGPUAdapterType_IntegratedGPU),
            "apple//vulkan");
  EXPECT_EQ(namesFor(0x10005, "software", "llvmpipe", kCpu), "mesa/software/vulkan");
  EXPECT_EQ(namesFor(0x1AE0, "swiftshader", "SwiftShader", kCpu), "google/swiftshader/vulkan");
  EXPECT_EQ(namesFor(0x1414, "", "Microsoft Basic Render Driver", kCpu, WGPUBackendType_D3D12),
            "microsoft/software/d3d12");
}

TEST(AdapterNames, VendorsAreSpeltAsInChrome) {
  constexpr auto kGpu = WGPUAdapterType_IntegratedGPU;
  EXPECT_EQ(namesFor(0x4D4F4351, "", "Adreno X1-85", kGpu, WGPUBackendType_D3D12),
            "qualcomm//d3d12");
  EXPECT_EQ(namesFor(0x144D, "rdna-3", "Xclipse 940", kGpu), "samsung/rdna-3/vulkan");
  EXPECT_EQ(namesFor(0, "", "Apple M2", kGpu, WGPUBackendType_Metal), "apple//metal");
  EXPECT_EQ(namesFor(0x1234, "", "New GPU", kGpu, WGPUBackendType_OpenGL), "//");
}

TEST(AdapterNames, ABrowserGivesNamesAndNoIds) {
  const auto inBrowser = [](std::string_view vendor, std::string_view architecture,
                            std::string_view description, WGPUAdapterType type) {
    WGPUAdapterInfo info{};
    info.vendor = gpu::viewOf(vendor);
    info.architecture = gpu::viewOf(architecture);
    info.device = gpu::viewOf("0x2330");
    info.description = gpu::viewOf(description);
    info.adapterType = type;
    info.backendType = WGPUBackendType_WebGPU;
    DeviceCaps caps;
    gpu::readNames(info, caps);
    return caps.vendor + "/" + caps.architecture + "/" + caps.description;
  };
  constexpr auto kGpu = WGPUAdapterType_Unknown;
  EXPECT_EQ(inBrowser("nvidia", "", "", kGpu), "nvidia//");
  EXPECT_EQ(inBrowser("apple", "apple", "apple", kGpu), "apple/apple/apple");
  EXPECT_EQ(inBrowser("mesa", "software", "", kGpu), "apple//");
  EXPECT_EQ(inBrowser("mesa", "software", "", WGPUAdapterType_CPU), "mesa/software/");
  EXPECT_EQ(inBrowser("", "", "", WGPUAdapterType_CPU), "/software/");
}

}  // namespace
}  // namespace wgemm::test

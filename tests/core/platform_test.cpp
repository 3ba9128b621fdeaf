// What the planner makes of a device's names, and of the compiler behind it.
#include "device/target.h"
#include "devices.h"

namespace wgemm::test {
namespace {

std::string kernelFor(const Problem& problem, const DeviceCaps& caps,
                      const TuningTable& table = {}) {
  return Planner(problem, caps, {}, {}, table).plan().run.kernel;
}

TEST(Platform, NamesLeadToTheirProfiles) {
  const std::vector<std::pair<DeviceCaps, std::string_view>> devices{
      {{"nvidia", "", "nvidia-h100-80gb-hbm3"}, "Hopper"},
      {{"nvidia", "", ""}, "NVIDIA"},
      {{"nvidia", "ampere", "NVIDIA RTX A2000"}, "NVIDIA"},
      {{"amd", "rdna-3", ""}, "AMD"},
      {{"", "", "Intel(R) Iris(R) Xe Graphics"}, "Intel"},
      {{"apple", "apple", "apple"}, "Apple"},
      {{"mesa", "software", "Apple M1 (G13G B1)"}, "Apple"},
      {{"mesa", "software", "llvmpipe (LLVM 19.1.7, 256 bits)"}, "CPU"},
      {{"google", "swiftshader", ""}, "CPU"},
      {{"", "", ""}, "unknown"}};
  for (const auto& [caps, name] : devices) {
    EXPECT_EQ(Target(caps).profile.name, name) << caps.vendor << " " << caps.description;
  }
  for (const char* vendor : {"qualcomm", "arm", "img-tec", "samsung", "huawei", "broadcom"}) {
    EXPECT_LE(Target({vendor}).profile.gpus.front().units, 4) << vendor;
  }
}

TEST(Platform, ASnapdragonUnderWindowsIsALaptop) {
  EXPECT_EQ(Target({.vendor = "qualcomm", .backend = "d3d12"}).profile.name, "Snapdragon X");
  EXPECT_NE(Target({.vendor = "qualcomm", .backend = "vulkan"}).profile.name, "Snapdragon X");
}

TEST(Platform, KIsNotUnrolledForFxc) {
  const Matmul problem = matmul(2048, 2048, 2048);
  DeviceCaps caps{.vendor = "nvidia", .backend = "d3d12"};
  EXPECT_TRUE(contains(kernelFor(problem, caps), "unroll=2")) << "in a browser";
  caps.description = "NVIDIA GeForce RTX 4070";
  EXPECT_TRUE(contains(kernelFor(problem, caps), "unroll=1"));
  const Calibration roomy{.registersPerThread = 255, .spread = 1};
  EXPECT_FALSE(Target(caps, {}, &roomy).profile.unrollsK);
  caps.shaderF16 = true;
  EXPECT_TRUE(contains(kernelFor(problem, caps), "unroll=2"));
}

TEST(Platform, KIsUnrolledInSafari) {
  const Matmul problem = matmul(2048, 2048, 2048);
  EXPECT_TRUE(contains(kernelFor(problem, {"apple", "apple", "apple"}), "unroll=2"));
  EXPECT_TRUE(contains(kernelFor(problem, {"apple", "metal-3", ""}), "unroll=1"));
}

TEST(Platform, AShortKTakesLessWorkgroupMemoryWhereOneThreadZeroesIt) {
  const auto bytesUnder = [](const char* implementation) {
    const DeviceCaps caps{.vendor = "apple", .implementation = implementation, .backend = "metal"};
    return Planner(matmul(2048, 2048, 64), caps).explain().front().resources.workgroupBytes;
  };
  EXPECT_LT(bytesUnder("wgpu-native"), bytesUnder("dawn"));
}

}  // namespace
}  // namespace wgemm::test

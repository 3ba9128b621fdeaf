// The budgets of docs/vendors.md. `./run check vendors` holds them against real compilers; these
// tests hold the planner to them.
#include <algorithm>
#include <random>

#include "devices.h"
#include "table/key.h"

namespace wgemm::test {
namespace {

struct Vendor {
  /// As a native program sees the GPU. A browser gives only the vendor.
  DeviceCaps caps;
  /// The most sums that a thread was seen to keep without spills, with all features and with none.
  int sums, defaultSums;
};

DeviceCaps device(const char* vendor, const char* name, int leastSubgroup, int mostSubgroup,
                  std::vector<MatrixConfig> matrices = {}) {
  DeviceCaps caps = hopper();
  caps.vendor = vendor;
  caps.description = name;
  caps.backend = "vulkan";
  caps.subgroupSizeControl = true;
  caps.subgroupMinSize = leastSubgroup;
  caps.subgroupMaxSize = mostSubgroup;
  caps.subgroupMatrix = !matrices.empty();
  caps.matrixConfigs = std::move(matrices);
  return caps;
}

DeviceCaps arc() {
  return device("intel", "Intel(R) Arc(tm) A770", 8, 32, {{DType::f16, DType::f32, 8, 8, 16}});
}

std::vector<Vendor> vendors() {
  return {
      {device("amd", "AMD Radeon RX 7900", 32, 64, {{DType::f16, DType::f32, 16, 16, 16}}), 72, 64},
      {arc(), 64, 16},
      {device("qualcomm", "Adreno (TM) 740", 64, 128), 32, 32},
      {device("qualcomm", "Adreno X1-85", 64, 128), 32, 32},
      {device("arm", "Mali-G610", 16, 16), 16, 16},
      {device("apple", "Apple M1", 32, 32), 64, 64}};
}

DeviceCaps withDefaultLimits(const DeviceCaps& caps) {
  return {.vendor = caps.vendor, .description = caps.description};
}

DeviceCaps inBrowser(DeviceCaps caps) {
  caps.description.clear();
  return caps;
}

Matmul quantized(Dim m, std::int64_t n, std::int64_t k, DType dtype, int bits, bool zeroPoints) {
  Quantization codes{.bits = bits, .scales = {.dtype = dtype, .shape = {n, k / 32}}};
  if (zeroPoints) codes.zeroPoints = {.dtype = DType::u8, .shape = {n, k / 32 * bits / 8}};
  return {.a = {.dtype = dtype, .shape = {m, k}},
          .b = {.dtype = DType::u8, .shape = {n, k / 32, std::int64_t{4} * bits}},
          .quantization = codes};
}

Conv2d convolution(std::int64_t channels, std::int64_t taps, DType dtype, Layout layout,
                   bool depthwise = false) {
  const auto tensor = [&](std::int64_t count, std::int64_t depth, std::int64_t side) {
    return layout == Layout::nhwc ? Tensor{.dtype = dtype, .shape = {count, side, side, depth}}
                                  : Tensor{.dtype = dtype, .shape = {count, depth, side, side}};
  };
  return {.a = tensor(2, channels, 56),
          .b = depthwise ? tensor(channels, 1, taps) : tensor(128, channels, taps),
          .layout = layout,
          .groups = depthwise ? channels : 1};
}

/// Products of floats and of codes, and convolutions, in turn.
Problem randomProblem(std::uint32_t index) {
  std::mt19937 random(index);
  const auto upToPower = [&](std::uint32_t bits) -> std::int64_t {
    const std::uint32_t most = 2U << (random() % bits);
    return 1 + static_cast<std::int64_t>(random() % most);
  };
  const auto coin = [&] { return random() % 2 == 0; };
  const DType dtype = coin() ? DType::f16 : DType::f32;
  const std::int64_t unit = coin() ? 32 : 1;
  const std::int64_t rows = upToPower(12);
  const Dim m = index % 5 == 0 ? upTo(rows) : Dim(rows);
  const std::int64_t n = unit * upToPower(7);
  const std::int64_t k = upToPower(6);
  const bool either = coin();
  if (index % 3 == 0) return quantized(m, n, 64 * k, dtype, coin() ? 4 : 8, either);
  if (index % 3 == 1) {
    Matmul problem = matmul(m, n, unit * k, dtype);
    problem.constantB = either;
    return problem;
  }
  const std::int64_t taps = upToPower(3);
  return convolution(n + 1, taps, dtype, either ? Layout::nhwc : Layout::nchw, coin());
}

/// It tells of a GPU with far more of everything.
TuningTable lavishCalibration(const DeviceCaps& caps) {
  Calibration calibration = calibrationKeyOf(caps);
  calibration.computeUnits = 132;
  calibration.flopsPerSecond = 60e12;
  calibration.workgroupBytesPerUnit = 228 << 10;
  calibration.registersPerThread = 255;
  calibration.spread = 1;
  TuningTable table;
  table.calibrations.push_back(calibration);
  return table;
}

/// Not only the winner: the cost model may choose any kernel that applies.
void expectWithinBudget(const Planner& planner, const DeviceCaps& caps, int mostSums) {
  for (const Verdict& verdict : planner.explain()) {
    if (!verdict.applies) continue;
    const auto [threads, sums, workgroupBytes] = verdict.resources;
    ASSERT_LE(sums, mostSums) << verdict.kernel;
    ASSERT_LE(workgroupBytes, 128 * threads) << verdict.kernel;
    ASSERT_TRUE(caps.vendor == "amd" || !contains(verdict.kernel, "unroll=2")) << verdict.kernel;
  }
}

TEST(Budget, HoldsForEveryKernelThatMayBeChosen) {
  for (const auto& [native, sums, defaultSums] : vendors()) {
    for (std::uint32_t index = 0; index < 60; ++index) {
      SCOPED_TRACE(native.description + ", problem " + std::to_string(index));
      const DeviceCaps all = index % 2 == 0 ? native : inBrowser(native);
      const Problem problem = randomProblem(index);
      for (const auto& [caps, most] :
           {std::pair(all, sums), std::pair(withDefaultLimits(all), defaultSums)}) {
        expectWithinBudget(Planner(problem, caps), caps, most);
      }
    }
  }
}

TEST(Budget, HoldsAfterCalibration) {
  for (const auto& [caps, sums, defaultSums] : vendors()) {
    SCOPED_TRACE(caps.description);
    const Matmul problem = matmul(4096, 4096, 4096);
    const Planner calibrated(problem, caps, {}, {}, lavishCalibration(caps));
    ASSERT_NE(calibrated.explain().front().estimatedSeconds,
              Planner(problem, caps).explain().front().estimatedSeconds);
    expectWithinBudget(calibrated, caps, sums);
  }
}

TEST(Budget, LeavesEachKindOfProblemItsFamily) {
  std::vector<std::pair<Problem, std::string>> cases;
  for (const DType dtype : {DType::f32, DType::f16}) {
    cases.emplace_back(matmul(1023, 1021, 1027, dtype), "tiled");
    cases.emplace_back(matmul(1, 4096, 4096, dtype), "gemv");
    cases.emplace_back(matmul(1, 50257, 768, dtype), "gemv");
    for (const int bits : {4, 8}) {
      cases.emplace_back(quantized(512, 4096, 4096, dtype, bits, true), "tiled");
      cases.emplace_back(quantized(1, 4096, 4096, dtype, bits, true), "gemv");
    }
    for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
      cases.emplace_back(convolution(3, 7, dtype, layout), "tiled");
      cases.emplace_back(convolution(64, 3, dtype, layout), "tiled");
      cases.emplace_back(convolution(96, 7, dtype, layout, true), "depthwise");
    }
  }
  for (const Vendor& vendor : vendors()) {
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const auto& [problem, family] = cases[index];
      const std::vector<Verdict> verdicts =
          Planner(problem, withDefaultLimits(vendor.caps)).explain();
      EXPECT_TRUE(std::ranges::any_of(verdicts,
                                      [&](const Verdict& verdict) {
                                        return verdict.applies &&
                                               verdict.kernel.starts_with(family);
                                      }))
          << vendor.caps.description << ", case " << index;
    }
  }
}

constexpr const char* kLargeBlocks = "tiled:tile=128x128x8,block=8x8,split=0";

std::string sourceOf(const char* kernel, const DeviceCaps& caps,
                     const std::vector<Failure>& failures = {}) {
  return Planner(matmul(512, 512, 512, DType::f16), caps, {.kernel = kernel}, failures)
      .shaders()
      .front()
      .source;
}

TEST(Budget, YieldsToAForcedKernelAndSaysWhyItRefusesOthers) {
  const DeviceCaps mali{.vendor = "arm"};
  EXPECT_TRUE(contains(sourceOf(kLargeBlocks, mali), "const BLOCK_M = 8u;"));
  const std::vector<Verdict> verdicts = Planner(matmul(512, 512, 512), mali).explain();
  const auto large = std::ranges::find_if(verdicts, [](const Verdict& verdict) {
    return verdict.kernel.starts_with("tiled:tile=128x128x8,block=8x8");
  });
  ASSERT_NE(large, verdicts.end());
  EXPECT_FALSE(large->applies);
  EXPECT_TRUE(contains(large->reason, "registers a thread"));
}

TEST(PinnedSubgroups, ServeTheKernelsOnIntelThatNeedTheRegisters) {
  EXPECT_TRUE(contains(sourceOf(kLargeBlocks, arc()), "@subgroup_size(8)"));
  EXPECT_TRUE(contains(sourceOf("subgroup_matrix", arc()), "@subgroup_size(8)"));
  EXPECT_FALSE(contains(sourceOf("tiled:tile=64x64x16,block=4x4", arc()), "subgroup_size"));
  EXPECT_FALSE(contains(sourceOf(kLargeBlocks, device("amd", "", 32, 64)), "subgroup_size"));
}

TEST(PinnedSubgroups, AreNotAskedForWhereTheyMayBeRefused) {
  DeviceCaps caps = arc();
  EXPECT_FALSE(contains(sourceOf("tiled:tile=256x128x8,block=8x8", caps), "subgroup_size"));
  EXPECT_FALSE(contains(sourceOf("tiled:tile=32x24x8,block=8x8", caps), "subgroup_size"));
  caps.backend = "d3d12";
  EXPECT_FALSE(contains(sourceOf(kLargeBlocks, caps), "subgroup_size"));
  caps.subgroupMinSize = 16;
  EXPECT_TRUE(contains(sourceOf(kLargeBlocks, caps), "@subgroup_size(16)"));
  caps.subgroupSizeControl = false;
  EXPECT_FALSE(contains(sourceOf(kLargeBlocks, caps), "subgroup_size"));
}

TEST(PinnedSubgroups, AreGivenUpAfterOneFailure) {
  const Matmul problem = matmul(4096, 4096, 4096);
  const Planner pinned(problem, arc(), {.kernel = kLargeBlocks});
  const Planner next(problem, arc(), {}, {{pinned.shaders().front().needs, "no such size"}});
  expectWithinBudget(next, arc(), 16);
  for (const Shader& shader : next.shaders())
    EXPECT_FALSE(contains(shader.source, "subgroup_size("));
}

}  // namespace
}  // namespace wgemm::test

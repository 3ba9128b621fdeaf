// What takes the operating system's help to stage or to see: leaks, and a machine with no driver.
#ifdef __linux__

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "devices.h"

namespace wgemm::test {
namespace {

/// On lavapipe this includes the device's memory.
std::int64_t mappedBytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

std::int64_t heapBytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<std::int64_t>(heap.uordblks) + static_cast<std::int64_t>(heap.hblkhd);
}

TEST(Memory, TenThousandOperationsLeakNothing) {
  const Context& context = sharedContext();
  const gpu::Gpu gpu(context);
  const Matmul problem{.a = {.shape = {64, 256}}, .b = {.shape = {256, 64}}, .constantB = true};
  const Options options{"tiled:split=4"};
  ASSERT_GE(context.compile(problem, options).scratchBytes(), 64 << 10);
  const auto input = gpu.createBuffer(64 << 10);
  const auto out = gpu.createBuffer(16 << 10);

  const auto churn = [&](int count) {
    for (int i = 1; i <= count; ++i) {
      const Op op = context.compileAsync(problem, options).get();
      gpu.submit([&](WGPUComputePassEncoder pass) {
        const PackedWeights weights = op.pack(pass, {input});
        const BoundOp bound = op.bind({.a = {input}, .b = weights, .out = {out}});
        if (i % 100 == 0) bound.encode(pass);
      });
      if (i % 20 == 0) gpu.wait();
    }
    gpu.wait();
  };
  churn(1000);  // The implementation's pools grow to their size.
  const std::int64_t mapped = mappedBytes();
  // A pool grows now and then, when more work than ever is in flight. A leak grows in each round.
  std::array<std::int64_t, 10> growth{};
  for (std::int64_t& bytes : growth) {
    const std::int64_t before = heapBytes();
    churn(1000);
    bytes = heapBytes() - before;
  }
  std::ranges::sort(growth);
  // The smallest leak, of one 32-byte block for each operation, would be 32 kB in a round.
  EXPECT_LT(growth[growth.size() / 2], 20'000) << testing::PrintToString(growth);
  // A buffer for each would be 640 MB.
  EXPECT_LT(mappedBytes() - mapped, 300'000'000);
}

TEST(Memory, ASmallUploadNeedsLittleRoom) {
  const gpu::Gpu gpu(sharedContext());
  const std::vector<std::byte> data(2 << 20, std::byte{7});
  const auto roundTrip = [&] { return gpu.read(gpu.upload(data), std::ssize(data)); };
  roundTrip();  // The implementation takes its blocks.

  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit tight{static_cast<rlim_t>(mappedBytes()) + (400 << 20), before.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  const auto copy = attempt(roundTrip);
  setrlimit(RLIMIT_AS, &before);
  EXPECT_TRUE(copy.value() == data);
}

TEST(NoDriver, IsAnError) {
  const auto open = [] {
    setenv("VK_DRIVER_FILES", "/dev/null", 1);
    setenv("VK_ICD_FILENAMES", "/dev/null", 1);
    const auto result = Context::tryOpen();
    if (!result) std::cerr << nameOf(result.error().code()) << ": " << result.error().what();
    std::_Exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, in which no driver is loaded.
  EXPECT_EXIT(open(), testing::ExitedWithCode(0), "no-adapter: no WebGPU adapter was found");
}

}  // namespace
}  // namespace wgemm::test

#endif

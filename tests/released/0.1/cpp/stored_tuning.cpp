// A table that 0.1 wrote still decides which kernel runs. tuning/cases.mjs has the same problems.
#include <cctype>
#include <fstream>
#include <sstream>

#include "check.h"

namespace client {
namespace {

using namespace wgemm;

struct TunedCase {
  Problem problem;
  std::string kernel;
};

std::vector<TunedCase> tunedCases() {
  constexpr DType f16 = DType::f16;
  return {
      {Matmul{.a = {.shape = {20, 48}}, .b = {.shape = {48, 40}}},
       "tiled:tile=24x40x8,block=2x4,vector=2,pad=3,prefetch=1,leave=1,unroll=1,split=3"},
      {Matmul{.a = {f16, {20, 48}}, .b = {f16, {40, 48}}, .transB = true},
       "direct:tile=6x24,block=1x4,subgroups=0,unroll=0,split=0"},
      {Matmul{.a = {f16, {5, 64}},
              .b = {DType::u8, {24, 2, 16}},
              .quantization = Quantization{.scales = {f16, {24, 2}}}},
       "gemv:rows=3,columns=4,lanes=2x2,depth=3,codes=8,subgroups=0,transposed=0,unroll=0,split=0"},
      {Matmul{.a = {.shape = {5, 32}},
              .b = {DType::u8, {7, 2, 16}},
              .quantization = Quantization{8, 16, {.shape = {7, 2}}, Tensor{DType::u8, {7, 2}}}},
       "naive:tile=3x5,split=0"},
      {Conv2d{.a = {.shape = {1, 6, 6, 4}},
              .b = {.shape = {8, 3, 3, 4}},
              .layout = Layout::nhwc,
              .pads = {1, 1, 1, 1},
              .constantB = true},
       "tiled:tile=12x24x8,block=1x2,vector=1,pad=3,prefetch=0,leave=0,unroll=0,split=0"},
      {Conv2d{.a = {.shape = {1, 4, 7, 7}},
              .b = {.shape = {4, 1, 3, 3}},
              .stride = {2, 2},
              .groups = 4},
       "depthwise:strip=3,threads=24,unroll=0,split=0"},
  };
}

/// The adapter's name changes with its driver, so the stored one gives way to the present one.
TuningTable renamed(TuningTable table, const DeviceCaps& caps) {
  std::string name;
  for (const unsigned char letter : caps.description) {
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  for (TuningEntry& entry : table.entries) entry.adapter = name;
  return table;
}

/// Whether the device has the features of the one that the table was tuned on.
bool isLikeStored(const DeviceCaps& caps) {
  return caps.shaderF16 && caps.subgroups && !caps.subgroupMatrix &&
         caps.limits.maxComputeWorkgroupStorageSize == 32768;
}

}  // namespace

void checkStoredTuning(const wgemm::Context& context, const char* path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  const TuningTable stored = TuningTable::parse(text.str(), path);

  const DeviceCaps pinned{.description = "llvmpipe (LLVM 23.1.1, 256 bits)",
                          .implementation = "wgpu-native"};
  // At the default limits, all of the key but the name is the same on every device.
  const Context plain =
      Context::open({.adapter = context.caps().description, .defaultLimits = true});
  const TuningTable table = renamed(stored, plain.caps());
  plain.addTuning(table);

  for (const TunedCase& tuned : tunedCases()) {
    const auto isPlanned = [&](const DeviceCaps& caps, const TuningTable& tuning) {
      return hasSettings(Planner(tuned.problem, caps, {}, {}, tuning).plan().run.kernel,
                         tuned.kernel);
    };
    CHECK(isPlanned(pinned, stored));
    if (isLikeStored(context.caps())) CHECK(isPlanned(context.caps(), table));

    const Measurement run = plain.measure(tuned.problem, {.seconds = 0.001, .samples = 0});
    CHECK(hasSettings(run.kernel, tuned.kernel) && run.verification.passed());
  }
}

}  // namespace client

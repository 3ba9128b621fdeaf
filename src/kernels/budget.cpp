#include "kernels/budget.h"

#include <algorithm>

#include "support/fail.h"

namespace wgemm {
namespace {

/// Vulkan limits the subgroups of a pinned workgroup, to 56 on some of Intel's GPUs, and WebGPU
/// does not tell the limit.
constexpr int kMostPinnedSubgroups = 32;

/// An element that shares its word with others needs its index too, to be picked out.
int elementRegisters(const View& view) { return view.bits() < 32 ? 2 : 1; }

/// WebGPU promises only that one size in a device's range can be pinned, so any shader that fails
/// may have failed for that reason. Matrices fail for reasons of their own.
bool pinMayHaveFailed(const Target& target) {
  return std::ranges::any_of(target.failures, [](const Failure& failure) {
    return !failure.needs.starts_with(kMatrixPrefix);
  });
}

}  // namespace

int cursorRegisters(const LoopNest& nest, Operand operand, const Loader& loader) {
  const View& view = nest[operand];
  if (view.scales != nullptr) return view.zeroPoints != nullptr ? 3 : 2;
  const int lines = loader.kind == Loader::Kind::gather && !loader.alongK ? loader.run : 1;
  // Each line of an image has a row and a column beside its index, and all share a bound.
  return nest.isImage(operand) ? 3 * lines + 1 : lines;
}

int runRegisters(const LoopNest& nest, Operand operand, const Loader& loader) {
  const int words = loader.run * nest[operand].format->runBits() / 32;
  const int inside = nest.isImage(operand) ? 1 : 0;
  switch (loader.kind) {
    case Loader::Kind::contiguous:
      return static_cast<int>(loader.run * loader.bytes / 4) + inside +
             (loader.startsOnWords ? 0 : 3);
    case Loader::Kind::gather:
      // An image's taps must be worked out too: each element's along k, and else the run's.
      return loader.run * (elementRegisters(nest[operand]) + inside) +
             inside * (loader.alongK ? loader.run : 2);
    case Loader::Kind::bytes:
      return words + (loader.startBytes < 4 ? 2 : 0);
    case Loader::Kind::gatheredBytes:
      return 2 * loader.run;
    case Loader::Kind::quantized:
      break;
  }
  if (const Format& format = *nest[operand].format; format.layout != nullptr)
    return blockRunWords(format, loader);
  const auto registersOf = [&](const Operand* part) {
    return part != nullptr ? elementRegisters(nest[*part]) : 0;
  };
  return words + registersOf(nest[operand].scales) + registersOf(nest[operand].zeroPoints);
}

int narrowSubgroupSize(const Target& target) {
  const DeviceCaps& caps = target.caps;
  if (target.profile.narrowRegisterBudget == 0 || !caps.subgroups || !caps.subgroupSizeControl ||
      caps.subgroupMinSize == caps.subgroupMaxSize || pinMayHaveFailed(target)) {
    return 0;
  }
  // Under Direct3D 12, Dawn reports 8 for Intel GPUs on which only fragment shaders can have it.
  return caps.subgroupMinSize >= 16 || caps.backend == "vulkan" ? caps.subgroupMinSize : 0;
}

int pinnedSubgroupSize(const Kernel& kernel, const LoopNest& nest, const Target& target) {
  const int size = narrowSubgroupSize(target);
  if (size == 0 || kernel.liveRegisters(nest, target) <= target.profile.registerBudget) return 0;
  const int threads = kernel.geometry(nest, target).threads;
  return threads % size == 0 && threads <= size * kMostPinnedSubgroups ? size : 0;
}

std::string budgetExcess(const Kernel& kernel, const LoopNest& nest, const Target& target) {
  const Profile& profile = target.profile;
  if (profile.registerBudget != Profile::kNoBudget) {
    const int registers = kernel.liveRegisters(nest, target);
    const int budget = pinnedSubgroupSize(kernel, nest, target) != 0 ? profile.narrowRegisterBudget
                                                                     : profile.registerBudget;
    if (registers > budget) {
      return fmt::format("it needs about {} registers a thread, and the budget of {} GPUs is {}",
                         registers, profile.name, budget);
    }
  }
  if (profile.workgroupBytesBudget != Profile::kNoBudget) {
    const Geometry geometry = kernel.geometry(nest, target);
    if (geometry.workgroupBytes > profile.workgroupBytesBudget * geometry.threads) {
      return fmt::format(
          "its {} bytes of workgroup memory for {} threads leave too few running on {} GPUs",
          geometry.workgroupBytes, geometry.threads, profile.name);
    }
  }
  return {};
}

}  // namespace wgemm

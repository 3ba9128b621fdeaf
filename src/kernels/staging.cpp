#include "kernels/staging.h"

#include "kernels/budget.h"
#include "kernels/parameters.h"
#include "support/fail.h"

namespace wgemm {
namespace {

constexpr int kMostPasses = 16;

Loader loaderFor(const Product& product, Slot role, int tileElements, int tileK, int threads,
                 int leastRun) {
  // Longer runs of codes share their scale, but every thread should have one.
  const auto share = std::bit_floor(static_cast<unsigned>(std::min(tileElements / threads, tileK)));
  return chooseLoader(product, role, {.leastRun = leastRun, .codesRun = static_cast<int>(share)});
}

}  // namespace

Staging::Staging(const Product& product, const std::array<int, 3>& tile, int threads, int leastRun)
    : tile_(tile),
      threads_(threads),
      a_(loaderFor(product, Slot::a, tile[0] * tile[2], tile[2], threads, leastRun)),
      b_(loaderFor(product, Slot::b, tile[1] * tile[2], tile[2], threads, leastRun)) {}

std::string Staging::refusal() const {
  for (const Slot role : {Slot::a, Slot::b}) {
    const int run = loader(role).run;
    if (lineLength(role) % run != 0) {
      return fmt::format(
          "its tile's side of {} is no multiple of the {} elements that are read at once",
          lineLength(role), run);
    }
    const int runs = lineLength(role) / run;
    if (runs > threads_ || ceilDiv(lines(role), threads_ / runs) > kMostPasses) {
      return fmt::format("its {} threads are too few to fetch its tiles", threads_);
    }
  }
  return {};
}

OpCounts Staging::opCounts(const Loop& loop) const {
  OpCounts counts{.registers = 24,
                  .instructions = threads_ * 12.0,
                  .unrollsK = loop.unroll == kUnrollK,
                  .prefetchesAcrossSteps = loop.prefetch == kAcrossSteps};
  for (const Slot role : {Slot::a, Slot::b}) {
    const Loader& load = loader(role);
    const double elements = outer(role) * tile_[2];
    const double perThread = std::max<double>(elements / threads_, load.run);
    counts.registers += static_cast<int>(perThread * (load.registers + 1.0 / load.run));
    counts.instructions += elements * load.instructions;
    const int runs = lineLength(role) / load.run;
    // Threads that do not divide among the lines wait for each other.
    const int uneven = threads_ % runs == 0 ? 1 : 3;
    const double lineBytes = lineLength(role) * load.bytes;
    counts.storageTraffic += lines(role) * std::max(lineBytes, kSectorBytes);
    counts.cacheLookups += lines(role) * runs * load.lookups(runs) * uneven;
    counts.burstBytes[role == Slot::a ? 0 : 1] = lineBytes;
  }
  return counts;
}

int Staging::liveRegisters(const Product& product) const {
  int registers = 0;
  for (const Slot role : {Slot::a, Slot::b}) {
    const Loader& load = loader(role);
    const auto passes =
        static_cast<int>(ceilDiv(lines(role), threads_ / (lineLength(role) / load.run)));
    // Runs across k differ only in k, so they share a cursor.
    registers += (load.alongK ? passes : 1) * cursorRegisters(product, role, load) +
                 passes * runRegisters(product, role, load);
    // Each pass has an address in the tile, and the later ones another in storage.
    registers += 2 * passes - 1;
  }
  return registers;
}

void Staging::writeShader(ShaderBuilder& shader, std::string_view layout,
                          const std::array<Put, 2>& puts, const Loop& loop) const {
  shader.unrolled = loop.unroll != kUnrollNothing;
  shader.flag("UNROLL_K", loop.unroll == kUnrollK);
  shader.constant("THREADS", threads_);
  shader.constant("A_TILE", tile_[0]);
  shader.constant("B_TILE", tile_[1]);
  shader.constant("TILE_K", tile_[2]);
  shader.addRaggedFlag(tile_[2]);
  for (const Slot role : {Slot::a, Slot::b}) {
    const Put& put = puts[role == Slot::a ? 0 : 1];
    shader.constant(role == Slot::a ? "A_STACK" : "B_STACK", put.stack);
    shader.addLoader(role, loader(role));
    shader.include("stage/operand", shaderName(role));
    shader.include(layout, shaderName(role));
    shader.include(put.fragment, shaderName(role));
  }
  shader.include("stage/loop");
  if (loop.rolled) {
    shader.include("prefetch/rolled");
    return;
  }
  shader.include(fmt::format("prefetch/{}{}",
                             loop.prefetch == kWithinStep ? "within_step" : "across_steps",
                             loop.leave != 0 ? "_leaving" : ""));
}

}  // namespace wgemm

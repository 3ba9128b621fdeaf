#include "gemm/kernels/staging.h"

#include "kernels/budget.h"
#include "support/fail.h"

namespace wgemm {
namespace {

constexpr int kMostPasses = 16;

Loader loaderFor(const LoopNest& product, Operand operand, int tileElements, int tileK, int threads,
                 int leastRun) {
  // Longer runs of codes share their scale, but every thread should have one.
  const auto share = std::bit_floor(static_cast<unsigned>(std::min(tileElements / threads, tileK)));
  return chooseLoader(product, operand,
                      {.leastRun = leastRun, .codesRun = static_cast<int>(share)});
}

}  // namespace

Staging::Staging(const LoopNest& product, const std::array<int, 3>& tile, int threads, int leastRun)
    : Staging(product, tile, threads,
              loaderFor(product, kA, tile[0] * tile[2], tile[2], threads, leastRun),
              loaderFor(product, kB, tile[1] * tile[2], tile[2], threads, leastRun)) {}

Staging::Staging(const LoopNest& product, const std::array<int, 3>& tile, int threads,
                 const Loader& a, const Loader& b)
    : tile_(tile), threads_(threads), isRagged_(isRagged(product, tile[2])), a_(a), b_(b) {}

std::string Staging::whyUnsupported() const {
  for (const Operand operand : operands()) {
    const int run = loader(operand).run;
    if (lineLength(operand) % run != 0) {
      return fmt::format(
          "its tile's side of {} is no multiple of the {} elements that are read at once",
          lineLength(operand), run);
    }
    const int runs = lineLength(operand) / run;
    if (runs > threads_ || ceilDiv(lines(operand), threads_ / runs) > kMostPasses) {
      return fmt::format("its {} threads are too few to fetch its tiles", threads_);
    }
  }
  return {};
}

OpCounts Staging::opCounts(const Mainloop& loop) const {
  OpCounts counts{.registers = 24,
                  .instructions = threads_ * 12.0,
                  .unrollsK = loop.unroll == kUnrollK,
                  .prefetchesAcrossSteps = loop.prefetch == kAcrossSteps};
  for (const Operand operand : operands()) {
    const Loader& load = loader(operand);
    const double elements = outer(operand) * tile_[2];
    const double perThread = std::max<double>(elements / threads_, load.run);
    counts.registers += static_cast<int>(perThread * (load.registers + 1.0 / load.run));
    counts.instructions += elements * load.instructions;
    const int runs = lineLength(operand) / load.run;
    // Threads that do not divide among the lines wait for each other.
    const int uneven = threads_ % runs == 0 ? 1 : 3;
    const double lineBytes = lineLength(operand) * load.bytes;
    counts.storageTraffic += lines(operand) * std::max(lineBytes, kSectorBytes);
    counts.cacheLookups += lines(operand) * runs * load.lookups(runs) * uneven;
    counts.burstBytes[operand == kA ? 0 : 1] = lineBytes;
  }
  return counts;
}

int Staging::liveRegisters(const LoopNest& product) const {
  int registers = 0;
  for (const Operand operand : operands()) {
    const Loader& load = loader(operand);
    const auto passes =
        static_cast<int>(ceilDiv(lines(operand), threads_ / (lineLength(operand) / load.run)));
    // Runs across k differ only in k, so they share a cursor.
    registers += (load.alongK ? passes : 1) * cursorRegisters(product, operand, load) +
                 passes * runRegisters(product, operand, load);
    // Each pass has an address in the tile, and the later ones another in storage.
    registers += 2 * passes - 1;
  }
  return registers;
}

Staging::Put Staging::putOfVectors(std::string_view fragment, Operand operand,
                                   int perVector) const {
  const int vectors = loader(operand).run / perVector;
  const int runs = lineLength(operand) / loader(operand).run;
  // Threads whose runs are several vectors long would store to the same banks, unless as many
  // neighbours take different lines.
  const bool isEven = runs * vectors % 8 == 0 && threads_ % (runs * vectors) == 0;
  // So would eight threads that cover a few short lines which are neighbours.
  const int piece = loader(operand).isBlocked && runs % 2 == 0 ? 2 : runs;
  const bool isShort = vectors == 1 && (piece == 2 || piece == 4) && threads_ % (8 * runs) == 0;
  return {.fragment = fragment,
          .interleave = isEven && vectors <= 8 ? vectors : 1,
          .spread = isShort ? piece : 1};
}

void Staging::writeShader(ShaderBuilder& shader, std::string_view layout,
                          const std::array<Put, 2>& puts, const Mainloop& loop) const {
  shader.unrolled = loop.unroll != kUnrollNothing;
  shader.flag("UNROLL_K", loop.unroll == kUnrollK);
  shader.constant("THREADS", threads_);
  shader.constant("A_TILE", tile_[0]);
  shader.constant("B_TILE", tile_[1]);
  shader.constant("TILE_K", tile_[2]);
  shader.flag("K_RAGGED", isRagged_);
  for (const Operand operand : operands()) {
    const Put& put = puts[operand == kA ? 0 : 1];
    shader.constant(operand == kA ? "A_STACK" : "B_STACK", put.stack);
    shader.constant(operand == kA ? "A_INTERLEAVE" : "B_INTERLEAVE", put.interleave);
    shader.constant(operand == kA ? "A_SPREAD" : "B_SPREAD", put.spread);
    shader.addLoader(operand, loader(operand));
    shader.include("stage/operand", operand.name);
    shader.include(layout, operand.name);
    shader.include(put.fragment, operand.name);
  }
  if (!stagesB) return;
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

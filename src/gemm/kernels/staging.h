// What the families that work from tiles in workgroup memory have in common: shaders/stage.
#pragma once

#include "gemm/kernels/gemm_kernel.h"

namespace wgemm {

/// How far a core's loops are unrolled.
enum Unroll : std::uint8_t { kUnrollNothing, kUnrollBlock, kUnrollK };

/// When the next tiles are fetched.
enum Prefetch : std::uint8_t { kWithinStep, kAcrossSteps };

/// How the loop over k is written. It changes no result. The fragments are in shaders/prefetch.
struct Mainloop {
  void addSettings(std::vector<Setting>& settings) {
    settings.push_back({"prefetch", {&prefetch, 1}, kWithinStep, kAcrossSteps});
    settings.push_back({"leave", {&leave, 1}, 0, 1});
    settings.push_back({"unroll", {&unroll, 1}, kUnrollNothing, kUnrollK});
  }

  int prefetch = kWithinStep;
  int unroll = kUnrollBlock;
  /// A loop with a constant bound and a `break` is spared Dawn's guard against endless loops.
  /// Drivers schedule it a little better for some tiles, and far worse for others.
  int leave = 0;
  /// Takes prefetch/rolled for within_step. The profile decides it, so it is no setting.
  bool rolled = false;
};

class Staging {
 public:
  /// `tile` is m, n and k. Runs are at least `leastRun` long.
  Staging(const LoopNest& product, const std::array<int, 3>& tile, int threads, int leastRun);
  Staging(const LoopNest& product, const std::array<int, 3>& tile, int threads, const Loader& a,
          const Loader& b);

  [[nodiscard]] const Loader& loader(Operand operand) const { return operand == kA ? a_ : b_; }
  [[nodiscard]] int outer(Operand operand) const { return tile_[operand == kA ? 0 : 1]; }
  [[nodiscard]] int lines(Operand operand) const {
    return loader(operand).alongK ? outer(operand) : tile_[2];
  }
  [[nodiscard]] int lineLength(Operand operand) const {
    return loader(operand).alongK ? tile_[2] : outer(operand);
  }

  /// Returns `X_TILE_VECTORS` of stage/as_stored.
  [[nodiscard]] int vectorsAsStored(Operand operand, int perVector, int planes) const {
    const int alongLine = loader(operand).alongK ? planes : 1;
    return planes / alongLine * lines(operand) * (alongLine * lineLength(operand) / perVector + 1);
  }

  /// How often each thread fetches a run, or 0 if the threads do not share the tile evenly.
  [[nodiscard]] int evenPasses(Operand operand) const {
    const int runs = lineLength(operand) / loader(operand).run;
    return threads_ % runs == 0 && lines(operand) * runs % threads_ == 0
               ? lines(operand) * runs / threads_
               : 0;
  }

  [[nodiscard]] std::string whyUnsupported() const;
  /// The fetches alone; the core adds what it does with them.
  [[nodiscard]] OpCounts opCounts(const Mainloop& loop) const;

  /// What a thread keeps of the next tiles, and to fetch them.
  [[nodiscard]] int liveRegisters(const LoopNest& product) const;

  /// The fragment that provides an operand's `x_put`, and how many lines that takes at once.
  struct Put {
    std::string_view fragment;
    int stack = 1;
    int interleave = 1, spread = 1;  ///< See `x_mover` in stage/operand.
  };
  /// Returns one that stores vectors of `perVector` elements without bank conflicts.
  [[nodiscard]] Put putOfVectors(std::string_view fragment, Operand operand, int perVector) const;
  /// `layout` is the fragment that lays out each tile.
  void writeShader(ShaderBuilder& shader, std::string_view layout, const std::array<Put, 2>& puts,
                   const Mainloop& loop) const;

  /// Without it, the core reads b itself, and has a main loop of its own.
  bool stagesB = true;

 private:
  [[nodiscard]] std::span<const Operand> operands() const {
    static constexpr std::array kBoth{kA, kB};
    return std::span(kBoth).first(stagesB ? 2 : 1);
  }

  std::array<int, 3> tile_;
  int threads_;
  bool isRagged_;
  Loader a_, b_;
};

}  // namespace wgemm

// Puts a kernel's shader together: the parameters, bindings and loaders that the loop nest calls
// for, around the mainloop and the epilogue that the kernel adds itself.
#pragma once

#include "kernels/kernel.h"
#include "kernels/loader.h"
#include "wgsl/writer.h"

namespace wgemm {

class ShaderBuilder : public ShaderWriter {
 public:
  /// Returns the kernel's whole shader, and leaves its `label` and `needs` to the caller.
  static Shader build(const Kernel& kernel, const LoopNest& nest, const Target& target);

  /// Provides the functions that load/contiguous describes.
  void addLoader(Operand operand, const Loader& loader);
  /// Provides `X_WHOLE_QUADS`: whether four neighbours along `axis` can be read as whole words.
  void planQuads(Operand operand, std::size_t axis, int run = 4);
  /// Provides `x_index` and `x_quad_at`; the latter is for columns that are multiples of `run`.
  void addQuads(Operand operand, int run = 4);
  /// Provides the functions of address/image or address/phase_filter, or else of `address`.
  void addAddresses(Operand operand);
  /// Provides `x_activated`, which needs the parameter `x_activation_bits`.
  void addActivation(Operand operand, Activation activation);
  /// Provides `x_input`, which applies the nest's `inputActivation` if the operand has it.
  void addInputActivation(Operand operand);
  /// Provides the functions of shaders/write, for stores of `run` neighbouring outputs.
  void addOutput(int run);
  /// Provides `exchange`, and an entry point that calls `run_workgroup`.
  void addExchange(bool subgroups);
  /// Provides the type `Sum`.
  void addSumType(bool half);
  /// Provides `isRagged` as `K_RAGGED`.
  void addRaggedFlag(int step);

  /// Keeps both us and the driver from unrolling the `// @unroll` loop with this variable.
  void keepRolled(std::string_view variable);

  bool unrolled = true;
  /// The fragment that gives the loaders which are added from now on their addresses.
  std::string_view address = "address/strided";

 private:
  ShaderBuilder(const LoopNest& nest, const Target& target) : nest_(&nest), target_(&target) {
    words_.fill(Word::word);
  }

  Word& wordOf(Operand operand) { return words_[operand.index]; }

  void addParameters();
  void addPatches();
  void addPhases(const Phases& phases);
  void addQuantizedLoader(Operand operand, const Loader& loader);
  std::vector<Access> addBindings();
  void addOperand(Operand operand, Word word);

  const LoopNest* nest_;
  const Target* target_;
  std::array<Word, kMaxOperands> words_{};
  bool hasExponentials_ = false;
};

/// Whether some range of k may not be a whole number of `step`s.
inline bool isRagged(const LoopNest& nest, int step) {
  const Size& k = nest.k();
  if (nest.phases() != nullptr && nest.phases()->isUneven()) return true;
  return !k.fixed() || k.is(0) || !k.multipleOf(step);
}

/// Whether a mainloop without matrices keeps its accumulators in f16.
inline bool sumsInF16(const LoopNest& nest, const Target& target) {
  return nest.precision.f16Sums && target.caps.shaderF16;
}

}  // namespace wgemm

// Puts a kernel's shader together: the loaders and the epilogue that the product calls for, around
// the multiply core that the kernel adds itself.
#pragma once

#include "kernels/kernel.h"
#include "kernels/loader.h"
#include "wgsl/writer.h"

namespace wgemm {

class ShaderBuilder : public ShaderWriter {
 public:
  /// The whole shader of `kernel`, with its `label` and `needs` left to the caller.
  static Shader build(const Kernel& kernel, const Product& product, const Target& target);

  /// Provides the functions that load/contiguous describes, for a or b.
  void addLoader(Slot role, const Loader& loader);
  /// Provides `x_index` and `x_quad_at`; the latter is for columns that are multiples of `run`.
  void addQuads(Slot role, int run = 4);
  /// Provides the functions of address/image, for the operand that is an image.
  void addImage();
  /// Provides `finish`, for `run` neighbouring sums at a time.
  void addEpilogue(int run);
  /// Provides `exchange`, and an entry point that calls `run_workgroup`.
  void addExchange(bool subgroups);
  /// Provides the type `Sum`.
  void addSumType(bool half);
  /// Provides `isRagged` as `K_RAGGED`.
  void addRaggedFlag(int step);

  /// Keeps both us and the driver from unrolling the `// @unroll` loop with this variable.
  void keepRolled(std::string_view variable);

  bool unrolled = true;

 private:
  ShaderBuilder(const Product& product, const Target& target)
      : product_(&product), target_(&target) {}

  void addParameters();
  std::vector<Access> addBindings();
  void addOperand(Slot role, Word word);

  const Product* product_;
  const Target* target_;
  Operands<Word> words_{Word::word, Word::word, Word::word, Word::word,
                        Word::word, Word::word, Word::word, Word::word};
};

/// Whether some range of k may not be a whole number of `step`s.
inline bool isRagged(const Product& product, int step) {
  const Size& k = product.k();
  return !k.fixed() || k.is(0) || !k.multipleOf(step);
}

/// Whether a core with no matrices keeps its sums in f16.
inline bool sumsInF16(const Product& product, const Target& target) {
  return product.precision.f16Sums && target.caps.shaderF16;
}

}  // namespace wgemm

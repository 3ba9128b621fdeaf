// What the families that work from tiles in workgroup memory have in common: shaders/stage.
#pragma once

#include "kernels/assembly.h"

namespace wgemm {

/// How far a core's loops are unrolled.
enum Unroll : std::uint8_t { kUnrollNothing, kUnrollBlock, kUnrollK };

class Staging {
 public:
  /// `tile` is m, n and k. Runs are at least `leastRun` long.
  Staging(const Product& product, const std::array<int, 3>& tile, int threads, int leastRun);

  [[nodiscard]] const Loader& loader(Slot role) const { return role == Slot::a ? a_ : b_; }
  [[nodiscard]] int outer(Slot role) const { return tile_[role == Slot::a ? 0 : 1]; }
  [[nodiscard]] int lines(Slot role) const { return loader(role).alongK ? outer(role) : tile_[2]; }
  [[nodiscard]] int lineLength(Slot role) const {
    return loader(role).alongK ? tile_[2] : outer(role);
  }

  [[nodiscard]] std::string refusal() const;
  /// The fetches alone; the core adds what it does with them.
  [[nodiscard]] Effort effort() const;
  /// `layout` is the fragment that lays out each tile.
  void assemble(Assembly& shader, std::string_view layout, int unroll) const;

 private:
  std::array<int, 3> tile_;
  int threads_;
  Loader a_, b_;
};

}  // namespace wgemm

// Plans the stage that packs constant weights.
#pragma once

#include "plan/schedule.h"

namespace wgemm {

class Packer {
 public:
  /// Adds its shaders to `shaders`. `lowered` must have a packing, and `target` must outlive it.
  Packer(const Lowered& lowered, const Target& target, ShaderSet& shaders);

  /// It is equal for weights that pack to the same bytes in the same places.
  [[nodiscard]] std::int64_t fingerprint() const { return fingerprint_; }
  /// Packs the weights at `offset` in a buffer of `bufferBytes`.
  [[nodiscard]] Stage stage(std::int64_t offset, std::int64_t bufferBytes) const;

 private:
  struct Step {
    LoopNest nest;
    std::unique_ptr<const Candidate> candidate;
    Schedule schedule;
  };

  void add(Packing::Step step, ShaderSet& shaders);

  const Target* target_;
  StoredTensor weights_;
  Packing packing_;
  std::int64_t fingerprint_ = 0;
  std::vector<Step> steps_;  ///< The copy, and then each section.
};

}  // namespace wgemm

// Multiplies on the tensor cores, in whatever configurations the device reports.
#pragma once

#include "gemm/kernels/staging.h"

namespace wgemm {

class SubgroupMatrix : public GemmKernel {
 public:
  /// Each element takes `planes` values in workgroup memory: itself, or its high and its low half.
  SubgroupMatrix(std::array<int, 3> tile, std::array<int, 2> subgroups, const MatrixConfig& config,
                 bool legacy, bool realign, Mainloop loop, int planes = 1);

  [[nodiscard]] std::string_view family() const override { return kSubgroupMatrix.name; }
  std::vector<Setting> settings() override;
  [[nodiscard]] const Mapping& mapping() const override {
    return realign_ != 0 ? kRealigned : kPlain;
  }
  /// Split-K would have to read the copies through the writable binding of its partial sums.
  [[nodiscard]] bool splitsK() const override { return realign_ == 0; }
  [[nodiscard]] std::string needs() const override;
  [[nodiscard]] std::string whyUnsupported(const LoopNest& product,
                                           const Target& target) const override;
  [[nodiscard]] Geometry geometry(const LoopNest& product, const Target& target) const override;
  [[nodiscard]] OpCounts opCounts(const LoopNest& product, const Target& target) const override;
  [[nodiscard]] int liveRegisters(const LoopNest& product, const Target& target) const override;
  void writeShader(ShaderBuilder& shader, const LoopNest& product,
                   const Target& target) const override;

 private:
  /// Provides what depends on the kind of inputs: the functions of matrix/step, and `redo_sums`.
  virtual void addInputs(ShaderBuilder& shader, const LoopNest& product) const;

  [[nodiscard]] MatrixConfig config() const;
  [[nodiscard]] int inputsPerVector() const { return std::min(128 / bits_[0], matrix_[2]); }
  /// Where there are more rows of subgroups than of matrices, they share a tile's k as well.
  [[nodiscard]] int subgroupsM() const {
    return std::clamp(tile_[0] / matrix_[0], 1, subgroups_[0]);
  }
  [[nodiscard]] int subgroupsK() const { return subgroups_[0] / subgroupsM(); }
  /// In one subgroup, along m (0) or n (1).
  [[nodiscard]] int matrices(std::size_t axis) const {
    return tile_[axis] / (axis == 0 ? subgroupsM() : subgroups_[1]) / matrix_[axis];
  }
  [[nodiscard]] int threads(const Target& target) const;
  [[nodiscard]] Staging staging(const LoopNest& product, const Target& target) const {
    return {product, tile_, threads(target), 128 / bits_[0]};
  }

  std::array<int, 3> tile_;
  std::array<int, 2> subgroups_;
  std::array<int, 3> matrix_;
  std::array<int, 2> bits_;  ///< Of the inputs, and of the sums.
  int legacy_;
  int realign_;
  Mainloop loop_;
  int planes_;
};

struct MatrixTile {
  /// The counts are for subgroups of 32. Narrower ones come in greater numbers, as many threads in
  /// all.
  [[nodiscard]] std::array<int, 2> subgroups(const Target& target) const;
  /// Returns the mainloop that is faster on average for this k, in steps of `tileK`.
  [[nodiscard]] Mainloop mainloop(std::int64_t k, int tileK, const Profile& profile) const;

  int tileM, tileN, subgroupsM, subgroupsN;
};

}  // namespace wgemm

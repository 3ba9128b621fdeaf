// The planner behind the public one. It serves any operation, and throws its errors.
#pragma once

#include "plan/bind.h"
#include "plan/packer.h"
#include "plan/select.h"

namespace wgemm {

/// It holds all that is decided before the sizes are known. `Planner` describes its methods.
class OperationPlanner {
 public:
  /// `caps` must have passed `checkCaps`.
  OperationPlanner(std::shared_ptr<const Operation> operation, const DeviceCaps& caps,
                   const Options& options = {}, const std::vector<Failure>& failures = {},
                   const TuningTable& tuning = {});
  // Its schedules point to its candidates, and those to its target.
  OperationPlanner(const OperationPlanner&) = delete;
  OperationPlanner& operator=(const OperationPlanner&) = delete;
  ~OperationPlanner() = default;

  [[nodiscard]] const std::vector<Shader>& shaders() const { return shaders_.shaders; }
  [[nodiscard]] std::int64_t packing() const { return packer_ ? packer_->fingerprint() : 0; }
  /// `Reach::buffer` needs a scratch buffer, if any size takes scratch.
  [[nodiscard]] Stage run(const Operands<Placement>& operands, Reach reach = Reach::operand) const;
  /// Returns dispatches with the shaders and bindings that `run` gives with `Reach::buffer` at
  /// other sizes. Only where a varying size is cut at the binding limit can it give further ones.
  /// Throws if the scratch is too small for some size.
  [[nodiscard]] std::vector<Dispatch> dispatchesAtAnySize(
      const Operands<Placement>& operands) const;
  [[nodiscard]] std::int64_t scratchBytes(const Operands<Placement>& sizes = {}) const;
  /// Unlike that, it answers even if the largest size cannot be bound.
  [[nodiscard]] std::int64_t scratchForResizing() const {
    return mostScratch_ ? *mostScratch_ : scratchBytes();
  }
  [[nodiscard]] Stage pack(const Placement& b) const;
  [[nodiscard]] Plan plan(const Operands<Placement>& sizes = {}) const;
  [[nodiscard]] std::vector<Verdict> explain(const Operands<Placement>& sizes = {}) const;

 private:
  /// The operands at some sizes, each in a buffer of its own unless it is to share the output's.
  struct Nominal {
    Lowered lowered;
    Stage run;
    std::int64_t outBufferBytes;
  };
  [[nodiscard]] Nominal nominal(const Operands<Placement>& sizes) const;
  [[nodiscard]] Wishes wishesOf(const Options& options, std::vector<ProblemShape> samples) const;
  [[nodiscard]] std::int64_t scratchForAll(const MappedNests& largest,
                                           std::span<const ProblemShape> samples) const;
  [[nodiscard]] BufferRoom roomOf(const Operands<Placement>& operands, Reach reach) const;

  std::shared_ptr<const Operation> operation_;
  Target target_;
  /// If the target is calibrated: how that was borrowed, or empty if it is the device's own.
  std::optional<std::string> calibrationOrigin_;
  ShaderSet shaders_;
  std::optional<Packer> packer_;
  std::vector<Candidate> candidates_;
  std::vector<Schedule> schedules_;
  /// If sizes vary: no bind chooses its kernel for more scratch than this, so a larger buffer gives
  /// the same bits.
  std::optional<std::int64_t> mostScratch_;
};

}  // namespace wgemm

// The planner behind the public one. It serves any operation, and throws its errors.
#pragma once

#include "plan/packer.h"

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
  [[nodiscard]] Stage run(const Operands<Placement>& operands) const;
  [[nodiscard]] std::int64_t scratchBytes(const Operands<Placement>& sizes = {}) const;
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

  std::shared_ptr<const Operation> operation_;
  Target target_;
  /// If the target is calibrated: how that was borrowed, or empty if it is the device's own.
  std::optional<std::string> calibrationOrigin_;
  ShaderSet shaders_;
  std::optional<Packer> packer_;
  std::vector<Candidate> candidates_;
  std::vector<Schedule> schedules_;
};

}  // namespace wgemm

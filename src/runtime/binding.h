// What stands behind a `BoundOp`: an operation's dispatches on the caller's buffers.
#pragma once

#include <map>

#include "runtime/compiler.h"
#include "runtime/pools.h"
#include "runtime/stage.h"

namespace wgemm::gpu {

Placement placementOf(const BufferView& view);
Operands<Placement> placementsOf(const Operands<BufferView>& views);

class BoundOperands {
 public:
  enum class Sizes : std::uint8_t { fixed, resizable };

  BoundOperands(std::shared_ptr<Pools> pools, std::shared_ptr<const Compiled> compiled,
                std::string label, const Operands<BufferView>& operands, Sizes sizes);

  /// Changes nothing if it throws.
  void resize(const Operands<Placement>& sizes);
  void encode(WGPUComputePassEncoder pass) const;
  void encode(WGPUComputePassEncoder pass, std::size_t index) const;
  /// Says that all that it has recorded has been submitted.
  void markSubmitted() const;

  [[nodiscard]] const Stage& stage() const { return stage_; }
  [[nodiscard]] const std::string& label() const { return label_; }

 private:
  /// A bind group, and a dispatch that it serves.
  struct Group {
    Dispatch dispatch;
    BindGroup group;
  };
  /// By b's part, of which there may be thousands.
  using Groups = std::multimap<std::size_t, Group>;

  void useScratch(Buffer scratch, bool isShared);
  void setStage(Stage stage);
  /// Returns the one in `groups` that serves the dispatch, or else a new one.
  [[nodiscard]] BindGroup groupFor(const Dispatch& dispatch, const Groups& groups,
                                   WGPUBuffer parameters) const;
  void beginEncoding() const;

  std::shared_ptr<Pools> pools_;
  std::shared_ptr<const Compiled> compiled_;
  std::string label_;
  Operands<Buffer> buffers_;
  std::vector<Buffer> parts_;  ///< b's, if it has several.
  bool sharesScratch_ = false;

  // These are for resizing.
  Operands<Placement> placements_;
  Groups prepared_;  ///< On the page of `parameters_`.

  Stage stage_;
  std::unique_ptr<ParameterLease> parameters_;
  std::vector<BoundDispatch> dispatches_;
};

}  // namespace wgemm::gpu

// The second pass of split-K, which merges the slices of the keys by their log-sum-exp.
#include "attention/kernels/attention_kernel.h"
#include "kernels/budget.h"

namespace wgemm {
namespace {

class Merge final : public AttentionKernel {
 public:
  /// `parts` threads share the slices of each output.
  explicit Merge(int parts) : AttentionKernel(false), parts_(parts) {}

  [[nodiscard]] std::string_view family() const override { return "merge"; }
  std::vector<Setting> settings() override { return {}; }
  [[nodiscard]] std::string needs() const override { return "merge"; }

  [[nodiscard]] Geometry geometry(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return {.m = rows(),
            .n = 4 * kQuads,
            .threads = kThreads,
            .workgroupBytes = 16 * kThreads + 8 * kThreads / kQuads};
  }
  /// The cost model has terms of its own for this pass.
  [[nodiscard]] OpCounts opCounts(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return {};
  }
  [[nodiscard]] int liveRegisters(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return kBaseRegisters + 30;  // Four slices are read at once.
  }

  void writeShader(ShaderBuilder& shader, const LoopNest& nest,
                   const Target& /*target*/) const override {
    shader.constant("THREADS", kThreads);
    shader.constant("ROWS", rows());
    shader.constant("PARTS", parts_);
    shader.constant("ROW_QUADS", kQuads);
    shader.addQuads(kSlices);
    addSoftmax(shader, nest);
    shader.include("attention/parts");
    shader.include("attention/merge");
  }

 private:
  static constexpr int kThreads = 128;
  static constexpr int kQuads = 8;

  [[nodiscard]] int rows() const { return kThreads / kQuads / parts_; }

  int parts_;
};

}  // namespace

const Kernel& mergeKernel(bool fewRows) {
  static const Merge kOfFewRows(16);
  static const Merge kOfManyRows(2);
  return fewRows ? kOfFewRows : kOfManyRows;
}

}  // namespace wgemm

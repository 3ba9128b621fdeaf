// An operation that is no product, to hold the shared planner to its interface. It is planned and
// never run. From x[m, k] and a block-quantized row w[k] it makes out[m, 4] in three passes:
//
//   once: w -> "table";   for each piece: x, "table" -> "rows";   "rows" -> out
#pragma once

#include "kernels/shader_builder.h"
#include "plan/operation.h"

namespace wgemm::test::toy {

// Neither index is that of the operand's slot.
inline constexpr Operand kW{"w", 0, Slot::bias, Operand::Axes::kn};
inline constexpr Operand kX{"x", 1, Slot::a, Operand::Axes::mk};
inline constexpr Operand kRows{"rows", 2, Slot::scratch, Operand::Axes::mn};

/// The block of GGUF's Q8_0.
inline constexpr Format kBlocks{"blocks", 32, 34, Scales::inBlock, "", nullptr, false};
inline constexpr std::int64_t kColumns = 4;
inline constexpr Mapping kAsLowered{[](LoopNest& /*lowered*/) {}};

class ToyKernel final : public Kernel {
 public:
  explicit ToyKernel(int rows) : rows_(rows) {}

  [[nodiscard]] std::string_view family() const override { return "toy"; }
  std::vector<Setting> settings() override { return {{"rows", {&rows_, 1}}}; }
  [[nodiscard]] const Mapping& mapping() const override { return kAsLowered; }
  [[nodiscard]] bool splitsK() const override { return false; }

  [[nodiscard]] Geometry geometry(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return {.m = rows_, .n = kColumns, .k = 32, .threads = 64};
  }
  [[nodiscard]] OpCounts opCounts(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return {.multiplies = 128.0 * rows_, .instructions = 8192};
  }
  [[nodiscard]] MemoryUse memoryUse(const LoopNest& /*nest*/) const override { return {}; }
  [[nodiscard]] int liveRegisters(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return 16;
  }

  [[nodiscard]] Passes passes(Piece piece, const Target& /*target*/) const override {
    LoopNest table;
    table.extents = {1, 1, kColumns, piece.whole->lowered().k()};
    table.set(kW, piece.whole->lowered()[kW]);
    table.set(kOut, temporaryView("table", formatOf(DType::f32), {0, 0, 1, 0}));

    LoopNest rows = piece.alongK.front();
    rows.set(kW, table[kOut]);
    rows.set(kOut, temporaryView("rows", formatOf(DType::f32), {0, kColumns, 1, 0}));

    LoopNest store = piece.alongK.front();
    store.erase(kW);
    store.erase(kX);
    store.set(kRows, rows[kOut]);
    return {{this, "table", table, Pass::When::once}, {this, "rows", rows}, {this, "store", store}};
  }
  [[nodiscard]] std::int64_t pieceScratch(const LoopNest& nest, const Shape& extents,
                                          int /*slices*/) const override {
    return kTemporaryAlignment + extents[nest.mAxis()] * kColumns * 4;
  }
  void writeShader(ShaderBuilder& shader, const LoopNest& /*nest*/,
                   const Target& /*target*/) const override {
    shader.constant("ROWS", rows_);
    shader.addOutput(1);
  }

 private:
  int rows_;
};

inline Kernels toyKernels(const LoopNest& /*lowered*/, const Target& /*target*/) {
  Kernels kernels;
  for (const int rows : {1, 256}) kernels.push_back(std::make_unique<ToyKernel>(rows));
  return kernels;
}

inline constexpr Family kToyFamily{"toy", alwaysSupported, toyKernels};
inline constexpr std::array kToyFamilies{&kToyFamily};

class Toy final : public Operation {
 public:
  Toy(Dim m, std::int64_t k)
      : x_{.shape = {m, k}}, w_{.dtype = DType::u8, .shape = {k / 32 * 34}} {}

  [[nodiscard]] Declaration declaration() const override {
    return {{.a = &x_, .bias = &w_}, &out_};
  }
  [[nodiscard]] std::span<const Family* const> families() const override { return kToyFamilies; }
  [[nodiscard]] const Mapping& canonicalMapping() const override { return kAsLowered; }
  [[nodiscard]] std::string tuningKind(const LoopNest& /*canonical*/) const override {
    return "toy";
  }

 private:
  void buildNest(Resolver& resolver, Lowered& lowered) const override {
    const Size m = resolver.unify("M", {{Slot::a, 0}});
    const Size k = resolver.unify("K", {{Slot::a, 1}});
    resolver.finish({m, kColumns});
    LoopNest& nest = lowered.nest;
    nest.extents = {1, m, kColumns, k};
    nest.set(kOut, resolver.view(Slot::out, {0, kColumns, 1, 0}));
    nest.set(kX, resolver.view(Slot::a, {0, k, 0, 1}));
    nest.coordinates = {{{.offset = 7000, .strides = {0, 1, 0, 0}}, "row"}};
    View w = resolver.view(Slot::bias, {0, 0, 0, kBlocks.blockBytes});
    w.format = &kBlocks;
    w.kBlock = kBlocks.blockSize;
    w.padding = kBlocks.blockBytes;
    nest.set(kW, std::move(w));
  }

  Tensor x_, w_;
  Output out_;
};

}  // namespace wgemm::test::toy

#include "gemm/kernels/dot_products.h"

#include <numeric>

namespace wgemm {
namespace {

bool hasZeroPoint(const LoopNest& product, Operand operand) {
  return product.has(operand == kA ? kAZero : kBZero) ||
         product[operand].format == &formatOf(DType::u8);
}

}  // namespace

void Dot4::count(double products, OpCounts& counts) const {
  if (isBuiltIn_ != 0) {
    counts.dotProducts += products / 4;
  } else {
    counts.multiplies += 2 * products;
  }
}

void Dot4::writeShader(ShaderBuilder& shader) const {
  shader.include(isBuiltIn_ != 0 ? "integer/dot4" : "integer/no_dot4");
}

bool needsLineSums(const LoopNest& product) {
  return sumsIntegers(product) && (hasZeroPoint(product, kA) || hasZeroPoint(product, kB));
}

void addZeroPoints(ShaderBuilder& shader, const LoopNest& product) {
  shader.flag("NEEDS_ROW_SUMS", hasZeroPoint(product, kB));
  shader.flag("NEEDS_COLUMN_SUMS", hasZeroPoint(product, kA));
  for (const Operand operand : {kAZero, kBZero}) addTerm(shader, product, operand, 4);
  shader.include("integer/zero_points");
}

void addTileZeroPoints(ShaderBuilder& shader, const LoopNest& product) {
  if (!needsLineSums(product)) {
    shader.include("integer/no_line_sums");
    return;
  }
  addZeroPoints(shader, product);
  for (const Operand operand : {kA, kB}) shader.include("integer/line_sums", operand.name);
  shader.include("integer/tile_zero_points");
}

std::vector<Setting> DotTiled::settings() {
  std::vector<Setting> all{{"tile", tile_}, {"block", block_, 4, 16}, dot4_.setting()};
  loop_.addSettings(all);
  return all;
}

std::string DotTiled::whyUnsupported(const LoopNest& product, const Target& /*target*/) const {
  if (block_[0] % 4 != 0 || block_[1] % 4 != 0) return "its block is no multiple of 4x4";
  if (tile_[0] % block_[0] != 0 || tile_[1] % block_[1] != 0)
    return "its block does not divide its tile";
  return staging(product).whyUnsupported();
}

Geometry DotTiled::geometry(const LoopNest& product, const Target& /*target*/) const {
  return {.m = tile_[0],
          .n = tile_[1],
          .k = tile_[2],
          .threads = threads(),
          .accumulators = block_[0] * block_[1],
          .workgroupBytes = paddedLines() * (tile_[2] + (needsLineSums(product) ? 4 : 0))};
}

OpCounts DotTiled::opCounts(const LoopNest& product, const Target& /*target*/) const {
  OpCounts counts = staging(product).opCounts(loop_);
  counts.mainloop = OpCounts::kTiled;
  const int sums = block_[0] * block_[1];
  const double reads = threads() * (block_[0] + block_[1]) * (tile_[2] / 16.0);
  counts.registers += sums + 4 * block_[1];
  dot4_.count(1.0 * tile_[0] * tile_[1] * tile_[2], counts);
  counts.instructions += reads;
  // Neighbouring threads read the same vectors, and are served together.
  counts.workgroupTraffic = 8 * reads + paddedLines() * tile_[2];
  counts.epilogueInstructions = threads() * (120.0 + 4 * sums);
  return counts;
}

void DotTiled::writeMainloop(ShaderBuilder& shader, const LoopNest& product, std::string_view put,
                             std::string_view core) const {
  shader.constant("BLOCK_M", block_[0]);
  shader.constant("BLOCK_N", block_[1]);
  shader.constant("A_GROUP", 4);
  shader.constant("B_GROUP", 4);
  shader.constant("STRIP", std::gcd(tile_[1] / block_[1], 8));
  shader.alias("Sum", "Total");
  staging(product).writeShader(shader, "stage/dot_tile", {{{put}, {put}}}, loop_);
  for (const Operand operand : {kA, kB}) shader.include("integer/vectors", operand.name);
  dot4_.writeShader(shader);
  shader.include("multiply/thread_block");
  shader.include(core);
  shader.include("multiply/tiled");
  addEpilogue(shader, product, 4);
}

}  // namespace wgemm

#include "attention/fused_attention.h"

#include "attention/fields.h"
#include "attention/kernels/attention_kernel.h"
#include "support/fail.h"

namespace wgemm {
namespace {

/// Returns such as "f16", or "f16 gathered" for a layout that reads more slowly.
std::string headKind(const LoopNest& nest, Operand operand) {
  const Loader loader = headLoader(nest, operand, 4);
  const std::string_view layout = loader.kind == Loader::Kind::gather ? " gathered"
                                  : loader.word != Word::vec4         ? " unaligned"
                                                                      : "";
  return fmt::format("{}{}", nest[operand].format->name, layout);
}

}  // namespace

FusedAttention::FusedAttention(Attention attention)
    : attention_(std::move(attention)), declaration_(declarationOf(attention_)) {
  checkFields(attention_);
}

std::span<const Family* const> FusedAttention::families() const { return kAttentionFamilies; }

const Mapping& FusedAttention::canonicalMapping() const { return kQueriesAlongM; }

// Stored tables hold these words, so they are fixed: see docs/stability.md.
std::string FusedAttention::tuningKind(const LoopNest& canonical) const {
  const auto& attributes = AttentionAttributes::of(canonical);
  std::string kind = fmt::format("attention of {}, {}, {}, to {}, head size {}, groups of {}",
                                 headKind(canonical, kQuery), headKind(canonical, kKey),
                                 headKind(canonical, kValue), canonical[kOut].format->name,
                                 attributes.headSize, attributes.group);
  if (attributes.left) kind += ", window";
  if (attributes.right) kind += ", causal";
  if (attributes.softcap != 0) kind += ", softcap";
  if (canonical.has(kMask)) kind += fmt::format(", {} mask", canonical[kMask].format->name);
  if (canonical.precision.f16Inputs) kind += ", f16 inputs";
  return kind;
}

double FusedAttention::flops(const LoopNest& lowered) const {
  const auto& attributes = AttentionAttributes::of(lowered);
  const auto [batch, queries, valueSize, keys] = shapeOf(lowered);
  const std::int64_t first = attention_.queryOffset.value_or(keys - queries);
  double pairs = 0;
  for (std::int64_t position = first; position < first + queries; ++position) {
    const std::int64_t begin = attributes.left ? position - *attributes.left : 0;
    const std::int64_t end = attributes.right ? position + *attributes.right + 1 : keys;
    pairs += static_cast<double>(std::clamp<std::int64_t>(end, 0, keys) -
                                 std::clamp<std::int64_t>(begin, 0, keys));
  }
  return 2 * static_cast<double>(batch) * pairs *
         static_cast<double>(attributes.headSize + valueSize);
}

}  // namespace wgemm

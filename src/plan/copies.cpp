#include "plan/copies.h"

#include <algorithm>

#include "plan/pieces.h"
#include "problem/footprint.h"
#include "problem/realign.h"

namespace wgemm {
namespace {

Product uncutCopy(const Product& plain, const Product& realigned, Slot role, const Limits& limits) {
  Product copy = realigningCopy(plain, realigned, role);
  allowCuts(copy, limits, Shape(copy.extents.size(), kNeverCut));
  return copy;
}

}  // namespace

std::optional<Copies> Copies::create(const Product& plain, const Product& realigned,
                                     const Target& target, ShaderSet& shaders) {
  const Limits& limits = target.caps.limits;
  const std::int64_t most = bindingLimit(limits) - bindingAlignment(limits);
  std::vector<std::pair<Slot, Product>> products;
  for (const Slot role : {Slot::a, Slot::b}) {
    if (!isRealigned(realigned, role)) continue;
    const Product& copy =
        products.emplace_back(role, uncutCopy(plain, realigned, role, limits)).second;
    const ByteRange read = footprint(copy, Slot::a);
    const ByteRange written = footprint(copy, Slot::out);
    if (std::max(read.end - read.begin, written.end - written.begin) > most ||
        written.end > limits.maxBufferSize) {
      return std::nullopt;
    }
  }
  Copies copies;
  for (const auto& [role, copy] : products) {
    copies.shaders_.emplace_back(role, shaders.addCombine(copy, target, "realign an operand"));
  }
  return copies;
}

bool Copies::layOut(const Product& plain, Product& realigned, std::int64_t scratchOffset,
                    const Target& target, StageBuilder& builder) const {
  for (const auto& [role, shader] : shaders_) {
    realigned[role].offset.value += scratchOffset * 8 / realigned[role].bits();
    if (realigned.k().value == 0) continue;
    const Product copy = uncutCopy(plain, realigned, role, target.caps.limits);
    if (!builder.add(copy, combineKernel().geometry(copy, target), shader)) return false;
    builder.stage.scratchBytes = footprint(copy, Slot::out).end - scratchOffset;
  }
  return true;
}

std::int64_t Copies::scratchBytes(const Product& plain, const Product& realigned,
                                  const Limits& limits) const {
  if (shaders_.empty()) return 0;
  return footprint(uncutCopy(plain, realigned, shaders_.back().first, limits), Slot::out).end;
}

}  // namespace wgemm

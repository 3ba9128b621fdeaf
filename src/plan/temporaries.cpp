#include "plan/temporaries.h"

#include "problem/footprint.h"

namespace wgemm {

std::vector<Temporary> temporariesOf(const Passes& passes) {
  std::vector<Temporary> temporaries;
  for (const Pass& pass : passes) {
    const View& out = pass.nest[kOut];
    if (!out.isTemporary()) continue;
    auto found = std::ranges::find(temporaries, out.temporary, &Temporary::name);
    if (found == temporaries.end()) found = temporaries.insert(found, {out.temporary});
    found->bytes = std::max(found->bytes, footprint(pass.nest, kOut).end);
  }
  std::int64_t end = 0;
  for (Temporary& temporary : temporaries) {
    temporary.offset = roundUp(end, kTemporaryAlignment);
    end = saturatingSum(temporary.offset, temporary.bytes);
  }
  return temporaries;
}

std::int64_t layOutTemporaries(Passes& passes, std::int64_t scratchOffset,
                               std::span<const Temporary> reserved) {
  const std::vector<Temporary> own = temporariesOf(passes);
  const auto offsetOf = [&](std::string_view name) -> std::int64_t {
    for (const std::span<const Temporary> layout : {reserved, std::span(own)}) {
      const auto found = std::ranges::find(layout, name, &Temporary::name);
      if (found != layout.end()) return found->offset;
    }
    return 0;  // It is empty, so no pass writes it.
  };
  for (Pass& pass : passes) {
    for (const Operand operand : pass.nest.operands()) {
      View& view = pass.nest[operand];
      if (!view.isTemporary()) continue;
      view.offset.value += (scratchOffset + offsetOf(view.temporary)) * 8 / view.bits();
    }
  }
  return own.empty() ? 0 : saturatingSum(offsetOf(own.back().name), own.back().bytes);
}

}  // namespace wgemm

#include "plan/temporaries.h"

#include "problem/footprint.h"

namespace wgemm {

std::int64_t layOutTemporaries(Passes& passes, std::int64_t scratchOffset) {
  struct Temporary {
    std::string_view name;
    std::int64_t bytes = 0, offset = 0;
  };
  std::vector<Temporary> temporaries;
  const auto temporaryOf = [&](const View& view) -> Temporary& {
    const auto found = std::ranges::find(temporaries, view.temporary, &Temporary::name);
    return found != temporaries.end() ? *found
                                      : temporaries.emplace_back(Temporary{view.temporary});
  };
  for (const Pass& pass : passes) {
    if (!pass.nest[kOut].isTemporary()) continue;
    std::int64_t& bytes = temporaryOf(pass.nest[kOut]).bytes;
    bytes = std::max(bytes, footprint(pass.nest, kOut).end);
  }

  std::int64_t end = 0;
  for (Temporary& temporary : temporaries) {
    temporary.offset = roundUp(end, kTemporaryAlignment);
    end = saturatingSum(temporary.offset, temporary.bytes);
  }
  for (Pass& pass : passes) {
    for (const Operand operand : pass.nest.operands()) {
      View& view = pass.nest[operand];
      if (!view.isTemporary()) continue;
      view.offset.value += (scratchOffset + temporaryOf(view).offset) * 8 / view.bits();
    }
  }
  return end;
}

}  // namespace wgemm

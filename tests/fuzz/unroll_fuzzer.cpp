#include "fuzz.h"
#include "wgsl/unroll.h"

void wgemm::fuzz::tryInput(std::string_view input) {
  // The unroller sees only our own shaders, so its errors are all internal.
  Result<std::string> unrolled = attempt([&] { return unroll(input); });
  if (!unrolled) return;
  const std::string& text = unrolled.value();
  require(text.size() <= kMaxUnrolledBytes + input.size() + 1);
  if (input.find("@unroll") == std::string_view::npos) require(text.starts_with(input));
}

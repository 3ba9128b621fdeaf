// A program built with -fno-exceptions includes every header and gets errors as values.
#include <cstdio>
#include <vector>

#include "wgemm/wgemm.h"

#ifdef __cpp_exceptions
#error "This file must be built without exceptions."
#endif

int main() {
  int failures = 0;
  const auto expect = [&](bool condition, const char* what) {
    if (!condition) std::fprintf(stderr, "expected %s\n", what);
    failures += condition ? 0 : 1;
  };

  auto opened = wgemm::Context::tryOpen();
  expect(static_cast<bool>(opened), "an adapter");
  if (!opened) return 1;
  const wgemm::Context& context = opened.value();

  const std::vector<float> x{1, 2, 3, 4};
  auto product = context.tryRun(wgemm::Matmul{}, {.a = {x, {2, 2}}, .b = {x, {2, 2}}});
  expect(product && product.value().floats() == std::vector<float>{7, 10, 15, 22}, "the product");

  const auto invalid = [](const auto& result) {
    return !result && result.error().code() == wgemm::ErrorCode::invalidArgument;
  };
  const wgemm::Matmul wrong{.a = {.shape = {2, 3}}, .b = {.shape = {4, 5}}};
  expect(invalid(wgemm::Planner::tryCreate(wrong, {})), "an error from the planner");
  expect(invalid(context.tryCompile(wrong)), "an error from compile");
  expect(invalid(context.compileAsync(wrong).tryGet()), "an error from compileAsync");
  expect(invalid(wgemm::tryQuantize({x, {2, 2}}, {.bits = 5})), "an error from quantize");
  auto op = context.tryCompile(wgemm::Matmul{.a = {.shape = {2, 2}}, .b = {.shape = {2, 2}}});
  expect(op && invalid(op.value().tryBind({})), "an error from bind");
  return failures;
}

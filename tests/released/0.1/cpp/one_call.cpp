// Calls on host memory. The values are small whole numbers, so every result is exact.
#include <cstdint>

#include "check.h"

namespace client {
namespace {

using namespace wgemm;

/// It compiles quickest, for the calls whose subject is not the choice of kernel.
const Options kNaive{.kernel = "naive"};

void checkProducts(const Context& context) {
  const Floats a{1, 2, 3, 4, 5, 6}, b{1, 0, 0, 1, 1, 1};
  const HostResult c = context.matmul({a, {2, 3}}, {b, {3, 2}});
  CHECK(c.floats() == Floats{4, 5, 10, 11} && c.shape == Shape{2, 2} && c.dtype == DType::f32);
  CHECK(!c.kernel.empty() && context.pipelineCount() > 0);
  CHECK(verify(Matmul{}, {.a = {a, {2, 3}}, .b = {b, {3, 2}}, .out = c}).passed());

  const HostResult transposed = context.matmul(
      {a, {3, 2}}, {b, {2, 3}}, {.transA = true, .transB = true, .out = {.dtype = DType::f16}});
  CHECK(transposed.floats() == Floats{1, 9, 2, 12} && transposed.dtype == DType::f16);

  const Floats bias{-20, 1}, addend{1, 2, 3, 4};
  const Matmul fused{.constantB = true,
                     .epilogue = {.alpha = 2,
                                  .beta = 3,
                                  .activation = Activation::clip,
                                  .clipMin = -5,
                                  .clipMax = 30},
                     .precision = {.f16Inputs = true, .f16Sums = true}};
  const HostResult d = context.run(
      fused, {.a = {a, {2, 3}}, .b = {b, {3, 2}}, .bias = {bias, {2}}, .addend = {addend, {2, 2}}},
      kNaive);
  CHECK(d.floats() == Floats{-5, 17, 9, 30} && d.kernel.starts_with("naive"));
}

void checkIdleSettings(const Context& context) {
  const Floats a{-1, 8}, b{2};
  const auto run = [&](const Epilogue& epilogue) {
    const Problem settings = Matmul{.epilogue = epilogue};
    return context.run(settings, {.a = {a, {2, 1}}, .b = {b, {1, 1}}}, kNaive).floats();
  };
  CHECK(run({.activation = Activation::leakyRelu, .slope = 0.5}) == Floats{-1, 16});
  // None of these settings has any effect, and that is no error.
  CHECK(run({.activation = Activation::relu, .clipMax = 3}) == Floats{0, 16});
  CHECK(run({.beta = 2, .slope = 0.5}) == Floats{-2, 16});
}

void checkCodes(const Context& context) {
  const std::vector<std::uint16_t> ones(16, toF16(1));
  const std::vector<std::uint8_t> codes(8, 0x53), zeroPoints{0x01};
  const Floats scales{2};
  const HostResult y = context.run(Matmul{.quantization = Quantization{.bits = 4, .blockSize = 16}},
                                   {.a = {ones, {1, 16}},
                                    .b = {codes, {1, 1, 8}},
                                    .scales = {scales, {1, 1}},
                                    .zeroPoints = {zeroPoints, {1, 1}}},
                                   kNaive);
  CHECK(y.floats() == Floats{96} && y.dtype == DType::f16);
}

void checkConvolutions(const Context& context) {
  const Floats image{1, 2, 3, 4, 5, 6, 7, 8, 9}, filter{1, 0, 0, 10};
  const HostResult y = context.conv2d({image, {1, 1, 3, 3}}, {filter, {1, 1, 2, 2}});
  CHECK(y.floats() == Floats{51, 62, 84, 95} && y.shape == Shape{1, 1, 2, 2});

  const HostResult z = context.conv2d({image, {1, 3, 3, 1}}, {filter, {2, 2, 1, 1}},
                                      {.layout = Layout::nhwc,
                                       .filterLayout = FilterLayout::hwio,
                                       .stride = {2, 1},
                                       .dilation = {1, 2},
                                       .pads = {1, 0, 0, 1}});
  CHECK(z.floats() == Floats{30, 0, 94, 5} && z.shape == Shape{1, 2, 2, 1});

  const HostResult grouped =
      context.run(Conv2d{.padding = Padding::sameLower, .groups = 2},
                  {.a = {filter, {1, 2, 1, 2}}, .b = {filter, {2, 1, 1, 2}}}, kNaive);
  CHECK(grouped.floats() == Floats{0, 1, 0, 100});
}

}  // namespace

void checkOneCall(const wgemm::Context& context) {
  checkProducts(context);
  checkIdleSettings(context);
  checkCodes(context);
  checkConvolutions(context);
}

}  // namespace client

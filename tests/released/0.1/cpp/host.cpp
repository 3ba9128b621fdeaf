// host.h and error.h, which need no device.
#include <cstdint>
#include <span>
#include <stdexcept>

#include "check.h"

namespace client {
namespace {

using namespace wgemm;

void checkHostTensors() {
  CHECK(toF16(1.5F) == 0x3e00 && fromF16(0xc000) == -2 && toF16(1e6F) == 0x7c00);
  CHECK(toF16(2049) == toF16(2048) && toF16(2051) == toF16(2052));

  const Floats floats{1, 2};
  const std::vector<std::uint16_t> bits{0x3c00, 0x4000};
  const std::vector<std::uint8_t> codes{1, 2};
  const HostTensor single(floats, {2}), half(bits, {2}), bytes(codes, {2});
  CHECK(single.dtype == DType::f32 && half.dtype == DType::f16 && bytes.dtype == DType::u8);
  CHECK(single.present && single.data.size() == 8 && single.shape == Shape{2});
  CHECK(single.strides.empty() && !HostTensor().present);

  const HostTensor raw(DType::f16, std::as_bytes(std::span(bits)), {1, 2});
  const HostArray owned{raw.dtype, raw.shape, {raw.data.begin(), raw.data.end()}};
  const HostTensor borrowed = owned;
  CHECK(owned.floats() == floats && borrowed.data.data() == owned.data.data());
}

void checkVerify() {
  const Floats x{1, 2, 3, 4}, right{7, 10, 15, 22}, wrong{7, 10, 16, 22}, columns{7, 15, 10, 22};
  Operands<HostTensor> operands{.a = {x, {2, 2}}, .b = {x, {2, 2}}, .out = {right, {2, 2}}};
  const Verification good = verify(Matmul{}, operands);
  CHECK(good.passed() && good.checked == 4 && good.inexact == 0 && good.maxError == 0);
  CHECK(verify(Matmul{}, operands, 2).passed());

  operands.out = {wrong, {2, 2}};
  const Verification bad = verify(Matmul{}, operands);
  CHECK(bad.failures == 1 && bad.inexact == 1 && bad.maxError == 1 && bad.maxErrorOverBound > 1);
  CHECK(bad.worstIndex == 2 && bad.worstValue == 16 && bad.worstReference == 15);

  operands.out = {columns, {2, 2}};
  operands.out.strides = {1, 2};
  CHECK(verify(Matmul{}, operands).passed());
}

void checkQuantize() {
  // Whole numbers that span the 4-bit codes, so that rounding loses nothing.
  Floats weights;
  for (int k = 0; k < 32; ++k) weights.push_back(static_cast<float>(k % 16 - 8));
  const QuantizedWeights plain = quantize({weights, {32, 1}});
  CHECK(plain.b.dtype == DType::u8 && plain.b.shape == Shape{1, 1, 16} && !plain.zeroPoints);
  CHECK(plain.b.data.at(0) == std::byte{0x10} && plain.scales.floats() == Floats{1});

  const QuantizedWeights wide = quantize({weights, {1, 32}}, {.bits = 8,
                                                              .blockSize = 16,
                                                              .zeroPoints = true,
                                                              .transposed = true,
                                                              .scaleDType = DType::f16});
  CHECK(wide.b.shape == Shape{1, 2, 16} && wide.zeroPoints.value().shape == Shape{1, 2});
  CHECK(wide.scales.dtype == DType::f16 && wide.scales.shape == Shape{1, 2});
}

void checkErrors() {
  const Error error(ErrorCode::deviceLost, "gone");
  const Result<int> failed = error;
  CHECK(failsWith(failed, ErrorCode::deviceLost));
  std::string seen;
  try {
    seen = std::to_string(failed.value());
  } catch (const std::runtime_error& caught) {
    seen = caught.what();
  }
  CHECK(seen == "gone");
  try {
    error.raise();
  } catch (const Error& caught) {
    CHECK(caught.code() == ErrorCode::deviceLost);
  }

  Result<int> number = 1;
  number.value() = 2;
  CHECK(number && number.value() == 2 && Result<int>(3).value() == 3);
}

}  // namespace

void checkHost() {
  checkHostTensors();
  checkVerify();
  checkQuantize();
  checkErrors();
}

}  // namespace client

#include "host/bound.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "support/names.h"

namespace wgemm::host {
namespace {

/// Beyond one for each term: the product's, and two to decode a quantized weight.
constexpr double kExtraRoundings = 3;
/// No term of the epilogue passes through more than a multiplication and two additions.
constexpr double kEpilogueRoundings = 3;
/// Of sigmoid, tanh, and the factor from 0 to 1 that the gated activations multiply x by. It covers
/// WGSL's exp and division, and an approximation of erf.
constexpr double kGateError = 5 * kF32.epsilon;

/// Of the three transforms along both dimensions, and of the product.
constexpr double kWinogradRoundings = 32;

/// Returns what the halves of `splitF32` add to the error of a sum.
double errorOfHalves(const Sum& sum, double terms) {
  // The halves' products are three times as many terms, whose magnitudes add up to slightly more.
  constexpr double kSlightlyMore = 1.01;
  // Each low half is rounded, by up to 2^-21 of its value, and their product of 2^-22 is dropped.
  constexpr double kHalfRoundings = 10;
  // A half may be flushed to zero below this share of its line's largest magnitude.
  constexpr double kFlushedShare = 0x1p-28;
  constexpr double kLeastScaled = 0x1p-112;
  const double flushed = std::max(sum.maxima[0], kLeastScaled) * sum.totals[1] +
                         std::max(sum.maxima[1], kLeastScaled) * sum.totals[0];
  return ((3 * kSlightlyMore - 1) * terms + kHalfRoundings) * kF32.epsilon * sum.magnitude +
         kSlightlyMore * kFlushedShare * flushed;
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

Bounded boundSum(const Sum& sum, const Factors& factors, std::int64_t count, bool sumsInF16) {
  const FloatLimits& accumulator = sumsInF16 ? kF16 : kF32;
  const auto terms = static_cast<double>(count);
  double growth = 1 + (terms + kExtraRoundings) * accumulator.epsilon;
  if (factors.a.narrowed) growth *= 1 + kF16.epsilon;
  if (factors.b.narrowed) growth *= 1 + kF16.epsilon;
  const double underflow = std::min(2 * terms * accumulator.minNormal, sum.magnitude);
  const double ofHalves = factors.areSplit ? errorOfHalves(sum, terms) : 0;
  const double ofTransforms = (terms / 9 + kWinogradRoundings) * kF32.epsilon * sum.transformed;
  return {sum.value, (growth - 1) * sum.magnitude + sum.flushable + sum.moved + underflow +
                         std::max(ofHalves, ofTransforms)};
}

Bounded scaleAndAdd(const Bounded& sum, const Epilogue& epilogue, double bias, double addend) {
  const double scaled = epilogue.alpha * sum.value;
  const double inherited = std::abs(epilogue.alpha) * sum.bound;
  const double added = epilogue.beta * addend;
  const double magnitude = std::abs(scaled) + inherited + std::abs(bias) + std::abs(added);
  return {scaled + bias + added, inherited + kEpilogueRoundings * kF32.epsilon * magnitude};
}

Bounded activate(const Bounded& x, const Epilogue& epilogue, double slope) {
  const double v = x.value;
  // `steepest` is the function's Lipschitz constant.
  const auto result = [&](double value, double steepest, double ownError) {
    // An infinite x is exact, though its bound has become infinite too.
    return Bounded{value, (std::isinf(v) ? 0 : steepest * x.bound) + ownError};
  };
  const auto gated = [&](double gate, double steepest) {
    return result(v * gate, steepest, kGateError * (std::abs(v) + x.bound));
  };
  switch (epilogue.activation) {
    case Activation::none:
      return x;
    case Activation::relu:
      return result(std::max(v, 0.0), 1, 0);
    case Activation::leakyRelu:
    case Activation::prelu: {
      const double ownError = kF32.epsilon * std::abs(slope) * (std::abs(v) + x.bound);
      return result(v < 0 ? slope * v : v, std::max(std::abs(slope), 1.0), ownError);
    }
    case Activation::clip:
      return result(std::min<double>(std::max<double>(v, epilogue.clipMin), epilogue.clipMax), 1,
                    0);
    case Activation::sigmoid:
      return result(sigmoid(v), 0.25, kGateError);
    case Activation::elu:
      return result(v < 0 ? std::expm1(v) : v, 1, v - x.bound < 0 ? kGateError : 0);
    case Activation::tanh:
      return result(std::tanh(v), 1, kGateError);
    case Activation::gelu:
      return gated(std::erfc(-v / std::numbers::sqrt2) / 2, 1.13);
    case Activation::geluTanh: {
      const double inner = std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * v * v * v);
      return gated((1 + std::tanh(inner)) / 2, 1.13);
    }
    case Activation::silu:
      return gated(sigmoid(v), 1.1);
    case Activation::hardSwish:
      return gated(std::clamp(v / 6 + 0.5, 0.0, 1.0), 1.5);
  }
  failInvalid("the activation {} has no reference", nameOf(epilogue.activation));
}

Bounded multiply(const Bounded& x, const Bounded& y) {
  // Either may have been flushed to zero.
  const double largest = (std::abs(x.value) + x.bound + kF32.minNormal) *
                         (std::abs(y.value) + y.bound + kF32.minNormal);
  const double value = x.value * y.value;
  return {value, largest * (1 + kF32.epsilon) - std::abs(value)};
}

Bounded add(const Bounded& x, double y) {
  const double value = x.value + y;
  return {value, x.bound + kF32.epsilon * (std::abs(value) + x.bound) + 2 * kF32.minNormal};
}

void Product::activateInput(const Epilogue& epilogue, DType dtype) {
  if (epilogue.inputActivation == Activation::none) return;
  inputActivation_ = {.activation = epilogue.inputActivation,
                      .slope = epilogue.inputSlope.value_or(epilogue.slope),
                      .clipMin = epilogue.clipMin,
                      .clipMax = epilogue.clipMax};
  // What an activation makes of f16 may be rounded to f16 again, as if it were a layer of its own.
  if (dtype == DType::f16 && epilogue.inputActivation != Activation::relu)
    factors.a.narrowed = true;
}

Bounded Product::activatedInput(double element) const {
  const Epilogue& function = inputActivation_.value();
  const double flushable = std::abs(element) < factors.a.minNormal ? std::abs(element) : 0;
  return activate({element, flushable}, function, function.slope);
}

Deviation deviationOf(double stored, DType dtype, const Bounded& expected) {
  if (expected.isArbitrary || isSame(stored, expected.value)) return {};
  if (dtype == DType::i32) return {std::abs(stored - expected.value), 0};
  if (std::isnan(stored) || !std::isfinite(expected.value) || !std::isfinite(expected.bound)) {
    return {std::numeric_limits<double>::infinity(), 0};
  }
  const FloatLimits& format = dtype == DType::f16 ? kF16 : dtype == DType::bf16 ? kBf16 : kF32;
  if (std::isinf(stored)) {
    // Infinity stands for all that lies half a unit or more beyond the largest finite value.
    const double overflow = format.maxPowerOfTwo * (2 - format.epsilon / 2);
    const double towards = stored > 0 ? expected.value : -expected.value;
    return {std::max(overflow - towards, 0.0), expected.bound};
  }
  const double largest =
      std::clamp(std::abs(expected.value) + expected.bound, format.minNormal, format.maxPowerOfTwo);
  const double halfUnit = std::ldexp(format.epsilon / 2, std::ilogb(largest));
  const double rounding = stored == 0 ? format.minNormal : halfUnit;
  return {std::abs(stored - expected.value), expected.bound + rounding};
}

}  // namespace wgemm::host

// The error bound of docs/accuracy.md, carried along with the value that it is about.
#pragma once

#include "host/reference.h"

namespace wgemm::host {

struct FloatLimits {
  /// A whole unit in the last place: WGSL and tensor cores may round either way.
  double epsilon;
  double minNormal;
  double maxPowerOfTwo;
};
inline constexpr FloatLimits kF32{0x1p-23, 0x1p-126, 0x1p127};
inline constexpr FloatLimits kF16{0x1p-10, 0x1p-14, 0x1p15};
inline constexpr FloatLimits kBf16{0x1p-7, 0x1p-126, 0x1p127};

Bounded boundSum(const Sum& sum, const Factors& factors, std::int64_t count, bool sumsInF16);

/// alpha * sum + bias + beta * addend
Bounded scaleAndAdd(const Bounded& sum, const Epilogue& epilogue, double bias, double addend);

/// `slope` is that of `leakyRelu`, or this output's of `prelu`.
Bounded activate(const Bounded& x, const Epilogue& epilogue, double slope);

Bounded multiply(const Bounded& x, const Bounded& y);
Bounded add(const Bounded& x, double y);

/// Equal, or both NaN.
inline bool isSame(double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); }

/// How far a stored output is from `expected`, and how far it may be once rounded to `dtype`.
struct Deviation {
  double error = 0;
  double bound = 0;
};
Deviation deviationOf(double stored, DType dtype, const Bounded& expected);

}  // namespace wgemm::host

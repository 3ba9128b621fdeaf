#include "host/winograd_bound.h"

#include <cmath>

namespace wgemm::host {
namespace {

/// How much each pair of a tap and an input can add to each output, along one dimension.
using Gains = std::array<std::array<std::array<double, 6>, 3>, 4>;

Gains gainsOfTransforms() {
  constexpr double kP = 0.625;
  constexpr double kQ = 1.5;
  constexpr double kProduct = kP * kP * kQ * kQ;
  constexpr double kSum = kP * kP + kQ * kQ;
  Gains gains{};
  // The points 0 and infinity each serve one output and one tap.
  gains[0][0] = {1, 0, kSum / kProduct, 0, 1 / kProduct, 0};
  gains[3][2] = {0, kProduct, 0, kSum, 0, 1};
  // A point and its negative have the same magnitudes.
  for (const auto& [point, other] : {std::pair(kP, kQ), std::pair(kQ, kP)}) {
    const std::array<double, 6> ofInputs{0, point * other * other, other * other, point, 1, 0};
    const double weight = 1 / (point * point * (kQ * kQ - kP * kP));
    for (std::size_t output = 0; output < 4; ++output) {
      for (std::size_t tap = 0; tap < 3; ++tap) {
        const double power = std::pow(point, static_cast<double>(output + tap));
        for (std::size_t input = 0; input < 6; ++input)
          gains[output][tap][input] += weight * power * ofInputs[input];
      }
    }
  }
  return gains;
}

}  // namespace

double transformedMagnitude(const TilePatch& inputs, const TileFilter& taps, std::size_t row,
                            std::size_t column) {
  static const Gains kGains = gainsOfTransforms();
  // An underflow on the way loses no more than a rounding of a value of this size would.
  constexpr double kUnderflow = 0x1p-103;
  double magnitude = 256 * kUnderflow;
  for (std::size_t tapX = 0; tapX < 3; ++tapX) {
    for (std::size_t y = 0; y < 6; ++y) {
      double ofTaps = 0;
      for (std::size_t tapY = 0; tapY < 3; ++tapY)
        ofTaps += kGains[row][tapY][y] * (taps[tapY][tapX] + kUnderflow);
      double ofInputs = 0;
      for (std::size_t x = 0; x < 6; ++x)
        ofInputs += kGains[column][tapX][x] * (inputs[y][x] + kUnderflow);
      magnitude += ofTaps * ofInputs;
    }
  }
  return magnitude;
}

}  // namespace wgemm::host

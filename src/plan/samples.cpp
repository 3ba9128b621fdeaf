#include "plan/samples.h"

#include <algorithm>
#include <cmath>

#include "problem/length.h"

namespace wgemm {
namespace {

/// Goes from the least value of a size to its largest, in at most `count` steps of equal ratio.
std::vector<std::int64_t> ladder(const Size& size, int count) {
  std::vector<std::int64_t> values{size.value};
  if (size.fixed() || size.value <= size.factor) return values;
  const double range = static_cast<double>(size.value) / static_cast<double>(size.factor);
  const double ratio = std::max(2.0, std::pow(range, 1.0 / (count - 1)));
  for (double multiple = 1; multiple * 1.01 < range; multiple *= ratio) {
    values.push_back(std::llround(multiple) * size.factor);
  }
  return values;
}

}  // namespace

std::vector<ProblemShape> samplesOf(LoopNest nest, const std::vector<Candidate>& candidates) {
  // A kernel is chosen for the bound of a length, whatever the buffer will hold.
  if (const auto axis = lengthAxis(nest)) nest.extents[*axis] = nest.extents[*axis].value;
  const std::array sizes{nest.batch(), nest.m(), nest.n(), nest.k()};
  constexpr std::array kStepsByVarying{1, 13, 7, 4, 3};
  const int count =
      kStepsByVarying[static_cast<std::size_t>(4 - std::ranges::count_if(sizes, &Size::fixed))];
  std::vector<ProblemShape> samples;
  for (const std::int64_t batch : ladder(sizes[0], count)) {
    for (const std::int64_t m : ladder(sizes[1], count)) {
      for (const std::int64_t n : ladder(sizes[2], count)) {
        for (const std::int64_t k : ladder(sizes[3], count)) samples.push_back({batch, m, n, k});
      }
    }
  }
  for (const Candidate& candidate : candidates) {
    const auto isInBucket = [&](const ProblemShape& shape) { return candidate.isTunedFor(shape); };
    if (!candidate.tunedFor || std::ranges::any_of(samples, isInBucket)) continue;
    samples.push_back(clampedTo(*candidate.tunedFor, samples.front()));
  }
  return samples;
}

}  // namespace wgemm

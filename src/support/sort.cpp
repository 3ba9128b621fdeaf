#include "support/sort.h"

#include <algorithm>
#include <numeric>

namespace wgemm {

std::vector<std::size_t> sortedIndices(std::size_t count,
                                       const std::function<bool(std::size_t, std::size_t)>& less) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::sort(indices,
                    [&](std::size_t x, std::size_t y) { return x < y ? !less(y, x) : less(x, y); });
  return indices;
}

}  // namespace wgemm

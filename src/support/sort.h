// The core's one sort. Each use of std::sort would add some kilobytes to the WebAssembly module.
#pragma once

#include <functional>
#include <vector>

namespace wgemm {

/// Returns the indices below `count` in the order of `less`. Those that tie keep their order.
std::vector<std::size_t> sortedIndices(std::size_t count,
                                       const std::function<bool(std::size_t, std::size_t)>& less);

/// It is stable.
template <class Item, class Key = std::identity>
void sortBy(std::vector<Item>& items, const Key& key = {}) {
  const auto less = [&](std::size_t x, std::size_t y) { return key(items[x]) < key(items[y]); };
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::size_t index : sortedIndices(items.size(), less))
    sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

}  // namespace wgemm

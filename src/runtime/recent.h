// A cache of bounded size that forgets what was used longest ago.
#pragma once

#include <cstddef>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace wgemm::gpu {

template <class Value>
class Recent {
 public:
  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  template <class Make>
  Value findOrMake(std::string_view key, const Make& make) {
    if (const auto found = index_.find(key); found != index_.end()) {
      entries_.splice(entries_.begin(), entries_, found->second);
      return entries_.front().second;
    }
    entries_.emplace_front(key, make());
    index_.emplace(entries_.front().first, entries_.begin());
    if (entries_.size() > capacity_) erase(entries_.back().first);
    return entries_.front().second;
  }

  /// Returns null if there is none. It does not count as a use.
  [[nodiscard]] const Value* find(std::string_view key) const {
    const auto found = index_.find(key);
    return found != index_.end() ? &found->second->second : nullptr;
  }

  void erase(std::string_view key) {
    if (const auto node = index_.extract(key)) entries_.erase(node.mapped());
  }

  void clear() {
    index_.clear();
    entries_.clear();
  }

 private:
  using Entries = std::list<std::pair<std::string, Value>>;

  std::size_t capacity_;
  Entries entries_;  ///< The latest first.
  std::unordered_map<std::string_view, typename Entries::iterator> index_;
};

}  // namespace wgemm::gpu

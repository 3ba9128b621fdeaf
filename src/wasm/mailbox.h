// How values cross to and from JavaScript, whose side is js/src/core.ts.
//
// A call's arguments and then its results lie in one mailbox, which holds a text and a list of
// numbers. What is rare crosses as JSON; what `bind` needs crosses as numbers.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "wgemm/error.h"
#include "wgemm/problem.h"

#define WGEMM_EXPORT(name) __attribute__((export_name(#name))) auto name

namespace wgemm::wasm {

struct Mailbox {
  std::string text;
  std::vector<double> numbers;
};
Mailbox& mailbox();

/// The mailbox's text, as JSON.
nlohmann::json readRequest();

/// Takes the mailbox's numbers in order. The names are for messages.
class NumberReader {
 public:
  std::int64_t integer(Slot slot, std::string_view field);
  /// A length, then the items.
  Shape list(Slot slot, std::string_view field);
  [[nodiscard]] bool isAtEnd() const { return next_ == mailbox().numbers.size(); }

 private:
  std::size_t next_ = 0;
};

/// Replaces the mailbox's numbers.
class NumberWriter {
 public:
  NumberWriter() { numbers_.clear(); }

  void add(auto number) { numbers_.push_back(static_cast<double>(number)); }
  void addList(const auto& items) {
    add(items.size());
    numbers_.insert(numbers_.end(), items.begin(), items.end());
  }

 private:
  std::vector<double>& numbers_ = mailbox().numbers;
};

/// 0, or else 1 + an `ErrorCode`, whose message is then the mailbox's text.
using Status = int;

Status statusOfCurrentException();

template <class Body>
Status statusOf(const Body& body) {
  try {
    body();
    return 0;
  } catch (...) {
    return statusOfCurrentException();
  }
}

}  // namespace wgemm::wasm

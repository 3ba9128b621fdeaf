// The little that the client needs of a test framework.
#pragma once

#include <wgemm/wgemm.h>

#include <cstdio>
#include <string>
#include <vector>

/// Variadic, because a condition may hold a braced list.
#define CHECK(...) client::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace client {

using Floats = std::vector<float>;
using Dims = std::vector<wgemm::Dim>;

inline int failures = 0;

inline void check(bool holds, const char* condition, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
  ++failures;
}

template <class T>
bool failsWith(const wgemm::Result<T>& result, wgemm::ErrorCode code) {
  return !result && result.error().code() == code && *result.error().what() != '\0';
}

/// A later release may add settings, so the kernel may have more than those that are wanted.
inline bool hasSettings(const std::string& kernel, const std::string& wanted) {
  const std::size_t colon = wanted.find(':');
  if (!kernel.starts_with(wanted.substr(0, colon + 1))) return false;
  std::string actual = "," + kernel.substr(colon + 1) + ",";
  // A kernel that does not split K may leave that setting out of its name.
  if (actual.find(",split=") == std::string::npos) actual += "split=0,";
  const std::string settings = wanted.substr(colon + 1) + ",";
  for (std::size_t start = 0; start < settings.size();) {
    const std::size_t end = settings.find(',', start) + 1;
    if (actual.find("," + settings.substr(start, end - start)) == std::string::npos) return false;
    start = end;
  }
  return true;
}

void checkNames();
void checkAggregates();
void checkHost();
void checkPlanner();
void checkOneCall(const wgemm::Context& context);
void checkEngine(WGPUInstance instance);
void checkMeasuring(const wgemm::Context& context);
void checkStoredTuning(const wgemm::Context& context, const char* path);

}  // namespace client

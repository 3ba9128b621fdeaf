#include "tune/neighbours.h"

#include "kernels/kernel_name.h"

namespace wgemm {
namespace {

/// Sizes double and halve. Flags and other small numbers count up and down.
std::vector<int> stepsFrom(int value) {
  if (value <= 2) return {value - 1, value + 1, value * 2};
  return {value / 2, value * 2};
}

/// The sums' type is the caller's choice, and the syntax is the implementation's.
bool isTunable(std::string_view setting) { return setting != "bits" && setting != "legacy"; }

/// A tile grows or shrinks together with its number of subgroups, or with each thread's block.
void addScaled(const KernelName& name, std::vector<std::string>& names) {
  if (name.settings.size() < 2 || name.settings[0].first != "tile") return;
  for (std::size_t axis = 0; axis < name.settings[1].second.size(); ++axis) {
    for (const bool grows : {true, false}) {
      KernelName scaled = name;
      for (const std::size_t setting : {0U, 1U}) {
        int& value = scaled.settings[setting].second.at(axis);
        value = grows ? value * 2 : value / 2;
      }
      names.push_back(scaled.text());
    }
  }
}

}  // namespace

std::vector<std::string> neighboursOf(const std::string& kernel) {
  KernelName name = parseKernelName(kernel);
  std::vector<std::string> names;
  const auto vary = [&](int& value, const std::vector<int>& steps) {
    const int original = value;
    for (const int step : steps) {
      value = step;
      if (step != original) names.push_back(name.text());
    }
    value = original;
  };
  for (auto& [setting, values] : name.settings) {
    if (!isTunable(setting)) continue;
    for (int& value : values) vary(value, stepsFrom(value));
  }
  addScaled(name, names);

  // A single slice is no split, only a detour through scratch.
  name.slices = name.slices.value_or(0);
  int& slices = *name.slices;
  std::vector<int> splits{0, 2, 3, 4};
  if (slices > 1) splits = {0, slices / 2, slices - 1, slices + 1, slices * 2};
  std::erase(splits, 1);
  vary(slices, splits);
  return names;
}

}  // namespace wgemm

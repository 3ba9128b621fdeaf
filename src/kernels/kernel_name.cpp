#include "kernels/kernel_name.h"

#include <algorithm>
#include <charconv>

#include "support/fail.h"
#include "support/text.h"

namespace wgemm {
namespace {

std::vector<int> parseValues(std::string_view setting, std::string_view text) {
  std::vector<int> values;
  do {
    const std::string_view item = takeUntil(text, 'x');
    const auto [end, error] =
        std::from_chars(item.data(), item.data() + item.size(), values.emplace_back());
    if (error != std::errc{} || end != item.data() + item.size()) {
      failInvalid("kernel has the setting \"{}\"; expected a form such as block=4x4", setting);
    }
  } while (!text.empty());
  return values;
}

void checkValues(const Setting& setting, const std::vector<int>& values) {
  if (values.size() != setting.values.size() || std::ranges::min(values) < setting.least ||
      std::ranges::max(values) > setting.most) {
    failInvalid("kernel has {}={}; expected {} number(s) from {} to {}", setting.name,
                fmt::join(values, "x"), setting.values.size(), setting.least, setting.most);
  }
}

void appendSetting(std::string& name, char& separator, std::string_view key,
                   std::span<const int> values) {
  name += separator;
  name += key;
  separator = '=';
  for (const int value : values) {
    name += separator;
    const fmt::format_int digits(value);
    for (const char digit : std::string_view(digits.data(), digits.size())) name += digit;
    separator = 'x';
  }
  separator = ',';
}

}  // namespace

std::span<const Family* const> familiesNamed(std::span<const Family* const> families,
                                             std::string_view text) {
  if (text.empty()) return families;
  const std::string_view name = takeUntil(text, ':');
  const auto found = std::ranges::find(families, name, &Family::name);
  if (found != families.end()) return {found, 1};
  std::vector<std::string_view> names(families.size());
  std::ranges::transform(families, names.begin(), &Family::name);
  failInvalid("kernel is \"{}\"; expected one of {}", name, fmt::join(names, ", "));
}

KernelName parseKernelName(std::string_view text) {
  KernelName name;
  name.family = takeUntil(text, ':');
  while (!text.empty()) {
    const std::string_view setting = takeUntil(text, ',');
    std::string_view rest = setting;
    const std::string_view key = takeUntil(rest, '=');
    std::vector<int> values = parseValues(setting, rest);
    if (key == "split") {
      checkValues({key, {values.data(), 1}, 0, kMaxSlices}, values);
      name.slices = values[0];
    } else {
      name.settings.emplace_back(key, std::move(values));
    }
  }
  return name;
}

void KernelName::applyTo(Kernel& kernel) const {
  if (settings.empty()) return;
  const std::vector<Setting> known = kernel.settings();
  for (const auto& [key, values] : settings) {
    const auto found = std::ranges::find(known, key, &Setting::name);
    if (found == known.end()) {
      std::vector<std::string_view> names(known.size());
      std::ranges::transform(known, names.begin(), &Setting::name);
      failInvalid("kernel has the setting \"{}\"; expected for {} one of {}, split", key,
                  kernel.family(), fmt::join(names, ", "));
    }
    checkValues(*found, values);
    std::ranges::copy(values, found->values.begin());
  }
}

std::string KernelName::text() const {
  std::string name = family;
  char separator = ':';
  for (const auto& [key, values] : settings) appendSetting(name, separator, key, values);
  if (slices) appendSetting(name, separator, "split", {&*slices, 1});
  return name;
}

std::string nameOf(Kernel& kernel) {
  std::string name;
  name.reserve(128);
  name = kernel.family();
  char separator = ':';
  for (const Setting& setting : kernel.settings()) {
    appendSetting(name, separator, setting.name, setting.values);
  }
  return name;
}

}  // namespace wgemm

#include "fill.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace wgemm::test {
namespace {

using nlohmann::json;

std::vector<double> numbersOf(const json& list) {
  std::vector<double> values;
  for (const json& item : list) {
    values.push_back(item.is_string() ? std::stod(item.get<std::string>()) : item.get<double>());
  }
  return values;
}

Fill repeating(const json& list) {
  return [values = numbersOf(list), next = std::size_t{0}](const Shape&) mutable {
    return values[next++ % values.size()];
  };
}

Fill random(const json& range, bool integers, std::uint32_t seed) {
  const double low = range.at(0);
  const double high = range.at(1);
  return [=, state = seed](const Shape&) mutable {
    state = 1664525 * state + 1013904223;
    const double u = (state >> 8) / 16777216.0;
    return integers ? low + std::floor(u * (high - low + 1)) : low + u * (high - low);
  };
}

Fill formula(const json& form) {
  const Shape coefficients = form.at("index");
  const auto divide = form.value<std::int64_t>("divide", 1);
  const auto modulo = form.value<std::int64_t>("modulo", 0);
  const auto table = numbersOf(form.value("table", json::array()));
  const double plus = form.value("plus", 0.0);
  return [=](const Shape& index) {
    if (index.size() != coefficients.size()) throw std::invalid_argument("a fill's rank is wrong");
    auto sum = std::inner_product(index.begin(), index.end(), coefficients.begin(), std::int64_t{});
    if (divide != 1) sum /= divide;
    if (modulo != 0) sum %= modulo;
    if (table.empty()) return static_cast<double>(sum) + plus;
    return (sum < std::ssize(table) ? table.at(static_cast<std::size_t>(sum)) : 0) + plus;
  };
}

}  // namespace

Fill parseFill(const json& form, std::uint32_t seed) {
  if (form == "identity") {
    return [](const Shape& index) { return index.back() == index[index.size() - 2] ? 1.0 : 0.0; };
  }
  if (!form.is_object()) return repeating(form.is_array() ? form : json::array({form}));
  Fill fill = form.contains("integers") ? random(form["integers"], true, seed)
              : form.contains("reals")  ? random(form["reals"], false, seed)
                                        : formula(form);
  if (form.contains("times")) {
    fill = [fill, times = parseFill(form["times"], seed)](const Shape& index) {
      return fill(index) * times(index);
    };
  }
  if (!form.contains("except")) return fill;
  const json& except = form["except"];
  return [fill, other = parseFill(except.at("fill"), seed),
          every = except.at("every").get<std::int64_t>(),
          at = except.at("at").get<Shape>()](const Shape& index) {
    return std::ranges::count(at, index.back() % every) != 0 ? other(index) : fill(index);
  };
}

}  // namespace wgemm::test

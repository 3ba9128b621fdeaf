#include "files/tensor_names.h"

#include <algorithm>
#include <numeric>

#include "support/fail.h"
#include "support/text.h"

namespace wgemm::cli {
namespace {

/// Counts insertions and deletions, so a dot that was left out is nearer than another layer's
/// digit.
std::size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 2);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string describeMissingTensor(const std::string& wanted,
                                  const std::vector<std::string>& names) {
  constexpr std::size_t kListed = 12;
  constexpr std::size_t kLetters = 200;
  const std::string target = lowerCase(wanted.substr(0, kLetters));
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (const std::string& name : names) {
    ranked.emplace_back(
        wanted.empty() ? 0 : editDistance(target, lowerCase(name.substr(0, kLetters))),
        ranked.size());
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(names.size(), kListed));
  std::vector<std::string> nearest;
  for (const auto& [distance, index] : ranked) nearest.push_back(names[index].substr(0, kLetters));

  return fmt::format(
      "{}; it holds {}{}",
      wanted.empty() ? "name a tensor, as FILE:NAME" : fmt::format("it has no tensor {:?}", wanted),
      names.empty() ? "none" : fmt::format("{:?}", fmt::join(nearest, ", ")),
      names.size() > kListed ? fmt::format(" and {} more", names.size() - kListed) : "");
}

}  // namespace wgemm::cli

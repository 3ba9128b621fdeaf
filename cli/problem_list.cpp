#include "problem_list.h"

#include <iterator>
#include <set>
#include <sstream>

#include "files/input.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

Case caseOf(const std::vector<std::string>& words, const DeviceCaps& caps) {
  Sketch sketch;
  readWords(words, [&](const Command& command) { addSketches(command, sketch); });
  return sketch(caps);
}

}  // namespace

std::vector<Case> readProblemList(const std::string& path, const DeviceCaps& caps,
                                  const std::function<void(const Case&)>& check) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string text = readText(path);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  // Otherwise a comment that a lone carriage return ends would hide the lines after it.
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }

  std::istringstream lines(text);
  std::set<std::vector<std::string>> seen;
  std::vector<Case> cases;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    std::istringstream stream(line.substr(0, line.find('#')));
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (words.empty() || !seen.insert(words).second) continue;
    const std::string place = fmt::format("{}, line {}: ", path, number);
    try {
      check(cases.emplace_back(caseOf(words, caps)));
    } catch (const Error& error) {
      failInvalid("{}{}", place, error.what());
    }
    for (std::string& warning : cases.back().warnings) warning.insert(0, place);
  }
  if (cases.empty()) failInvalid("{}: it lists no problem, such as matmul 512x512x512", path);
  return cases;
}

}  // namespace wgemm::cli

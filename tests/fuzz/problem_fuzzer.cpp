// Problems as text: the arguments of `wgemm explain`, kernel names included, or the JSON form.
#include <nlohmann/json.hpp>
#include <sstream>

#include "json/forms.h"
#include "options/settings.h"
#include "options/sketch.h"
#include "plans.h"

namespace wgemm::fuzz {
namespace {

void tryJson(std::string_view input) {
  const Problem problem = problemFromJson(parseJson(input, "the problem"));
  const nlohmann::json written = problemToJson(problem);
  require(problemToJson(problemFromJson(written)) == written);
  checkPlan(Planner(problem, {}), {}, {});
}

void tryArguments(std::string_view input) {
  std::vector<std::string> words{"wgemm", "explain"};
  std::istringstream stream{std::string(input)};
  for (std::string word; stream >> word;) words.push_back(word);
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());

  cli::Sketch sketch;
  Options options;
  cli::runCommandLine(static_cast<int>(arguments.size()), arguments.data(),
                      [&](const cli::Command& program) {
                        const cli::Command command = program.subcommand("explain", "");
                        cli::addKernelOption(command, options);
                        cli::addSketches(command, sketch);
                      });
  if (!sketch) return;
  const cli::Case sketched = sketch({});
  checkPlan(Planner(sketched.problem, {}, options), sketched.sizes(), {});
}

}  // namespace

void tryInput(std::string_view input) {
  input.starts_with('{') ? tryJson(input) : tryArguments(input);
}

}  // namespace wgemm::fuzz

// Problems as text: the arguments of `wgemm explain`, kernel names included, or the JSON form.
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "json/forms.h"
#include "options/settings.h"
#include "options/sketch.h"
#include "plans.h"

namespace wgemm::fuzz {
namespace {

void tryJson(std::string_view input) {
  const AnyProblem problem = problemFromJson(parseJson(input, "the problem"));
  const nlohmann::json written = problemToJson(problem);
  require(problemToJson(problemFromJson(written)) == written);
  checkPlan(Planner(problem, {}), {}, {});
}

void tryArguments(std::string_view input) {
  // Only a command below the program's own takes its options after a subcommand's.
  std::istringstream stream("explain " + std::string(input));
  cli::Sketch sketch;
  Options options;
  cli::readWords({std::istream_iterator<std::string>(stream), {}},
                 [&](const cli::Command& program) {
                   const cli::Command command = program.subcommand("explain", "");
                   cli::addKernelOption(command, options);
                   cli::addSketches(command, sketch);
                 });
  const cli::Case sketched = sketch({});
  checkPlan(Planner(sketched.problem, {}, options), sketched.sizes(), {});
}

}  // namespace

void tryInput(std::string_view input) {
  input.starts_with('{') ? tryJson(input) : tryArguments(input);
}

}  // namespace wgemm::fuzz

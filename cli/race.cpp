#include "race.h"

#include <nlohmann/json.hpp>

#include "host/failure.h"
#include "json/forms.h"

namespace wgemm::cli {
namespace {

double billionsPerSecond(double work, const Measurement& measured) {
  return measured.seconds > 0 ? work / measured.seconds * 1e-9 : 0;
}

}  // namespace

std::vector<Entrant> race(const Context& context, const AnyProblem& problem,
                          const std::vector<std::string>& kernels, MeasureOptions options) {
  // A misspelt setting in the last kernel should not cost the times of those before it.
  for (const std::string& kernel : kernels) {
    const Result<Planner> planner = Planner::tryCreate(problem, context.caps(), {.kernel = kernel});
    if (!planner && planner.error().code() == ErrorCode::invalidArgument) planner.error().raise();
  }
  std::vector<Entrant> entrants;
  for (const std::string& kernel : kernels) {
    options.options.kernel = kernel;
    Result<Measurement> result = context.tryMeasure(problem, options);
    if (!result && result.error().code() == ErrorCode::notApplicable) {
      entrants.push_back({{kernel}, result.error().what()});
      continue;
    }
    auto& [measured, error] = entrants.emplace_back(Entrant{result.value()});
    if (!measured.verification.passed()) {
      error = fmt::format("the kernel {} is wrong: {}", measured.kernel,
                          describeFailure(measured.verification));
    }
  }
  return entrants;
}

void printTable(const std::vector<Entrant>& entrants) {
  fmt::print("{:>12} {:>10} {:>8} {:>10} {:>9}  {}\n", "median ms", "GFLOP/s", "GB/s", "max error",
             "of bound", "kernel");
  for (const auto& [row, error] : entrants) {
    if (!error.empty()) {
      fmt::print("{:>12}  {}\n", "failed:", error);
      continue;
    }
    fmt::print("{:12.4f} {:10.2f} {:8.2f} {:10.1e} {:8.2f}%  {}\n", row.seconds * 1e3,
               billionsPerSecond(row.flops, row), billionsPerSecond(row.bytes, row),
               row.verification.maxError, row.verification.maxErrorOverBound * 100, row.kernel);
  }
}

nlohmann::json toJson(const Entrant& entrant) {
  const auto& [measured, error] = entrant;
  if (!error.empty()) return {{"kernel", measured.kernel}, {"error", error}};
  nlohmann::json json = measured;
  json["gigaflopsPerSecond"] = billionsPerSecond(measured.flops, measured);
  json["gigabytesPerSecond"] = billionsPerSecond(measured.bytes, measured);
  return json;
}

void requireSuccess(const std::vector<Entrant>& entrants) {
  for (const Entrant& entrant : entrants) {
    if (!entrant.error.empty()) throw std::runtime_error(entrant.error);
  }
}

}  // namespace wgemm::cli

// Several kernels on one problem, side by side.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "wgemm/runtime.h"

namespace wgemm::cli {

struct Entrant {
  Measurement measured;
  std::string error{};  ///< Why it did not run, or how its result is wrong. Then it is not timed.
};

/// One for each value of `Options::kernel` in `kernels`, all on the same data.
std::vector<Entrant> race(const Context& context, const AnyProblem& problem,
                          const std::vector<std::string>& kernels, MeasureOptions options);

void printTable(const std::vector<Entrant>& entrants);
nlohmann::json toJson(const Entrant& entrant);

/// Throws the first one's error, if any has one.
void requireSuccess(const std::vector<Entrant>& entrants);

}  // namespace wgemm::cli

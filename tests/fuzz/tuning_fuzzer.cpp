#include "plans.h"

void wgemm::fuzz::tryInput(std::string_view input) {
  const TuningTable table = TuningTable::parse(input);
  const std::string written = toJson(table);
  Result<TuningTable> again = TuningTable::tryParse(written);
  require(again && toJson(again.value()) == written);

  // The seeds have entries for this problem. However bad an entry is, it is only skipped.
  const Matmul problem{.a = {.shape = {upTo(8), 64}}, .b = {.shape = {64, 64}}};
  try {
    for (const DeviceCaps& caps : {DeviceCaps{}, DeviceCaps{.description = "NVIDIA RTX 4090"}}) {
      checkPlan(Planner(problem, caps, {}, {}, table), {}, {});
    }
  } catch (const Error& error) {
    require(false, error.what());
  }
}

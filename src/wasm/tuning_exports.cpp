// Tuning tables, the search and what is to be measured, for
// js/src/{tuning,tune,sweep,workbench}.ts.
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "tune/ladder.h"
#include "tune/random.h"
#include "tune/search.h"
#include "tune/workload.h"
#include "wasm/mailbox.h"

namespace wgemm::wasm {
namespace {

void reply(const nlohmann::json& json) { mailbox().text = json.dump(); }

}  // namespace

/// Takes a list of [name, text], the oldest table first. Gives the text of the merged one.
WGEMM_EXPORT(tuningMerge)() {
  return statusOf([] {
    TuningTable merged;
    for (const nlohmann::json& table : readRequest()) {
      merged.merge(TuningTable::parse(table.at(1).get_ref<const std::string&>(),
                                      table.at(0).get_ref<const std::string&>()));
    }
    mailbox().text = toJson(merged);
  });
}

/// Takes [problem, sizes, caps].
WGEMM_EXPORT(workloadDescribe)(int copies, double seconds) {
  return statusOf([&] {
    checkSeconds(seconds);
    const nlohmann::json request = readRequest();
    reply(workloadOf(problemFromJson(request.at(0)), request.at(1).get<Operands<Placement>>(),
                     request.at(2).get<DeviceCaps>().limits, copies));
  });
}

/// Takes an operand of a workload. Gives one period of its random data, as the bytes of the text.
WGEMM_EXPORT(workloadPeriod)(int slot) {
  return statusOf([&] {
    const auto operand = readRequest().get<RandomOperand>();
    std::string& bytes = mailbox().text;
    bytes.resize(randomPeriod(operand.dtype, operand.blockFormat));
    fillRandomly(std::as_writable_bytes(std::span(bytes)), operand.dtype, static_cast<Slot>(slot),
                 operand.blockFormat);
  });
}

/// Takes [caps, options].
WGEMM_EXPORT(ladderDescribe)() {
  return statusOf([] {
    const nlohmann::json request = readRequest();
    reply(ladderFor(request.at(0).get<DeviceCaps>(), request.at(1).get<SweepOptions>()));
  });
}

/// Takes [problem, caps, options, failures, tuning]. Gives its address.
WGEMM_EXPORT(searchCreate)() {
  return statusOf([] {
    const nlohmann::json request = readRequest();
    auto search =
        std::make_unique<Search>(problemFromJson(request.at(0)), request.at(1).get<DeviceCaps>(),
                                 request.at(2).get<TuneOptions>(), failuresFromJson(request.at(3)),
                                 tuningFromJson(request.at(4), "tuning"));
    NumberWriter().add(reinterpret_cast<std::uintptr_t>(search.release()));
  });
}

WGEMM_EXPORT(searchDestroy)(const Search* search) { delete search; }

/// Gives a kernel's name, or an empty text.
WGEMM_EXPORT(searchPropose)(Search* search, double elapsedSeconds) {
  return statusOf([&] { mailbox().text = search->propose(elapsedSeconds).value_or(""); });
}

WGEMM_EXPORT(searchTrialSeconds)(const Search* search) { return search->trialSeconds(); }

/// Takes a trial, and gives the leader's.
WGEMM_EXPORT(searchReport)(Search* search) {
  return statusOf([&] {
    search->report(readRequest().get<Trial>());
    reply(search->leader());
  });
}

WGEMM_EXPORT(searchFraction)(const Search* search, double elapsedSeconds) {
  return search->fraction(elapsedSeconds);
}

WGEMM_EXPORT(searchResult)(const Search* search) {
  return statusOf([&] { reply(search->result()); });
}

}  // namespace wgemm::wasm

// `Planner`, for js/src/planner.ts.
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "wasm/mailbox.h"

namespace wgemm::wasm {
namespace {

Operands<Placement> readPlacements() {
  NumberReader in;
  Operands<Placement> operands;
  for (const Slot slot : kOperandSlots) {
    if (in.integer(slot, "present") == 0) continue;
    Placement& placement = operands[slot];
    placement.buffer = in.integer(slot, "buffer");
    placement.bufferBytes = in.integer(slot, "bufferBytes");
    placement.storageUsage = in.integer(slot, "storageUsage") != 0;
    placement.offset = in.integer(slot, "offset");
    placement.shape = in.list(slot, "shape");
    placement.strides = in.list(slot, "strides");
    placement.packing = in.integer(slot, "packing");
  }
  return operands;
}

void writeStage(const Stage& stage) {
  mailbox().text = stage.kernel;
  NumberWriter out;
  out.add(stage.dispatches.size());
  for (const Dispatch& dispatch : stage.dispatches) {
    out.add(dispatch.shader);
    out.add(dispatch.workgroups);
    out.add(dispatch.bindings.size());
    for (const Binding& binding : dispatch.bindings) {
      out.add(binding.slot);
      out.add(binding.offset);
      out.add(binding.size);
    }
  }
  out.addList(stage.parameters);
  out.add(stage.scratchBytes);
  out.add(stage.outDType);
  out.addList(stage.outShape);
  out.add(stage.outBytes);
}

}  // namespace

/// Takes [problem, caps, options, failures, tuning]. Gives the shaders, and the planner's address.
WGEMM_EXPORT(plannerCreate)() {
  return statusOf([] {
    const nlohmann::json request = readRequest();
    auto planner =
        std::make_unique<Planner>(problemFromJson(request.at(0)), request.at(1).get<DeviceCaps>(),
                                  request.at(2).get<Options>(), failuresFromJson(request.at(3)),
                                  tuningFromJson(request.at(4), "tuning"));
    mailbox().text = nlohmann::json(planner->shaders()).dump();
    NumberWriter().add(reinterpret_cast<std::uintptr_t>(planner.release()));
  });
}

WGEMM_EXPORT(plannerDestroy)(const Planner* planner) { delete planner; }

WGEMM_EXPORT(plannerPacking)(const Planner* planner) {
  return static_cast<double>(planner->packing());
}

WGEMM_EXPORT(plannerRun)(const Planner* planner) {
  return statusOf([&] { writeStage(planner->run(readPlacements())); });
}

WGEMM_EXPORT(plannerPack)(const Planner* planner) {
  return statusOf([&] { writeStage(planner->pack(readPlacements().b)); });
}

/// The plan's run stage alone, which spares its shaders the crossing.
WGEMM_EXPORT(plannerRunAt)(const Planner* planner) {
  return statusOf([&] { writeStage(planner->plan(readPlacements()).run); });
}

WGEMM_EXPORT(plannerPlan)(const Planner* planner) {
  return statusOf([&] { mailbox().text = toJson(planner->plan(readPlacements())); });
}

WGEMM_EXPORT(plannerExplain)(const Planner* planner) {
  return statusOf(
      [&] { mailbox().text = nlohmann::json(planner->explain(readPlacements())).dump(); });
}

}  // namespace wgemm::wasm

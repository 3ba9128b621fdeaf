// `Planner`, for js/src/planner.ts.
#include <nlohmann/json.hpp>

#include "api/internals.h"
#include "api/matrix_check.h"
#include "api/operations.h"
#include "api/trial_shader.h"
#include "json/forms.h"
#include "wasm/mailbox.h"

namespace wgemm::wasm {
namespace {

/// Takes a `Placement`, or one of its parts.
void readBuffer(NumberReader& in, Slot slot, auto& placement) {
  placement.buffer = in.integer(slot, "buffer");
  placement.bufferBytes = in.integer(slot, "bufferBytes");
  placement.storageUsage = in.integer(slot, "storageUsage") != 0;
  placement.offset = in.integer(slot, "offset");
  placement.size = in.integer(slot, "size");
}

Operands<Placement> readPlacements() {
  NumberReader in;
  Operands<Placement> operands;
  while (!in.isAtEnd()) {
    const auto slot = static_cast<Slot>(in.integer(Slot::a, "slot"));
    Placement& placement = operands[slot];
    readBuffer(in, slot, placement);
    placement.packing = in.integer(slot, "packing");
    placement.shape = in.list(slot, "shape");
    placement.strides = in.list(slot, "strides");
    for (std::int64_t left = in.integer(slot, "parts"); left > 0; --left)
      readBuffer(in, slot, placement.parts.emplace_back());
  }
  return operands;
}

void writeDispatches(NumberWriter& out, const std::vector<Dispatch>& dispatches) {
  out.add(dispatches.size());
  for (const Dispatch& dispatch : dispatches) {
    out.add(dispatch.shader);
    out.add(dispatch.workgroups);
    out.add(dispatch.bindings.size());
    for (const Binding& binding : dispatch.bindings) {
      out.add(binding.slot);
      out.add(binding.offset);
      out.add(binding.size);
    }
    out.add(dispatch.part);
  }
}

void writeStage(const Stage& stage) {
  mailbox().text = stage.kernel;
  NumberWriter out;
  writeDispatches(out, stage.dispatches);
  out.addList(stage.parameters);
  out.add(stage.scratchBytes);
  out.add(stage.outDType);
  out.addList(stage.outShape);
  out.add(stage.outBytes);
  out.add(stage.isLong);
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

/// Takes [needs, caps]. Gives a shader, or null.
WGEMM_EXPORT(plannerTrialShader)() {
  return statusOf([] {
    const nlohmann::json request = readRequest();
    const std::optional<Shader> trial =
        trialShaderFor(request.at(0).get<std::string>(), request.at(1).get<DeviceCaps>());
    mailbox().text = trial ? nlohmann::json(*trial).dump() : "null";
  });
}

/// Takes [needs, caps]. Gives a list of `KnownProduct`.
WGEMM_EXPORT(plannerKnownProducts)() {
  return statusOf([] {
    const nlohmann::json request = readRequest();
    nlohmann::json products = nlohmann::json::array();
    for (const KnownProduct& product :
         knownProductsFor(request.at(0).get<std::string>(), request.at(1).get<DeviceCaps>())) {
      nlohmann::json json;
      json["plan"] = product.plan;
      json["a"] = product.a;
      json["b"] = product.b;
      json["expected"] = product.expected;
      json["failure"] = product.failure;
      products.push_back(std::move(json));
    }
    mailbox().text = products.dump();
  });
}

/// Takes a problem. Gives a warning for each setting that it spells out and that has no effect.
WGEMM_EXPORT(plannerWarnings)() {
  return statusOf([] {
    const nlohmann::json request = readRequest();
    nlohmann::json warnings = nlohmann::json::array();
    const nlohmann::json& settings = request.contains("epilogue") ? request["epilogue"] : request;
    for (const UnusedSetting& setting : unusedSettings(problemFromJson(request))) {
      if (!setting.isDefault || settings.contains(setting.name))
        warnings.push_back(setting.warning());
    }
    mailbox().text = warnings.dump();
  });
}

WGEMM_EXPORT(plannerDestroy)(const Planner* planner) { delete planner; }

WGEMM_EXPORT(plannerPacking)(const Planner* planner) {
  return static_cast<double>(planner->packing());
}

WGEMM_EXPORT(plannerRun)(const Planner* planner, bool resizable) {
  return statusOf([&] {
    const Reach reach = resizable ? Reach::buffer : Reach::operand;
    writeStage(internalsOf(*planner).run(readPlacements(), reach));
  });
}

WGEMM_EXPORT(plannerDispatchesAtAnySize)(const Planner* planner) {
  return statusOf([&] {
    const auto dispatches = internalsOf(*planner).dispatchesAtAnySize(readPlacements());
    NumberWriter out;
    writeDispatches(out, dispatches);
  });
}

WGEMM_EXPORT(plannerPack)(const Planner* planner) {
  return statusOf([&] { writeStage(planner->pack(readPlacements().b)); });
}

WGEMM_EXPORT(plannerScratchBytes)(const Planner* planner) {
  return statusOf([&] {
    const std::int64_t bytes = planner->scratchBytes(readPlacements());
    NumberWriter().add(bytes);
  });
}

WGEMM_EXPORT(plannerScratchForResizing)(const Planner* planner) {
  return statusOf([&] { NumberWriter().add(internalsOf(*planner).scratchForResizing()); });
}

WGEMM_EXPORT(plannerPlan)(const Planner* planner) {
  return statusOf([&] { mailbox().text = toJson(planner->plan(readPlacements())); });
}

WGEMM_EXPORT(plannerExplain)(const Planner* planner) {
  return statusOf(
      [&] { mailbox().text = nlohmann::json(planner->explain(readPlacements())).dump(); });
}

}  // namespace wgemm::wasm

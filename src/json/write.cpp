#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "json/forms.h"
#include "json/tuning_fields.h"
#include "support/names.h"

namespace wgemm {
namespace {

using Json = nlohmann::json;

template <class T, class... Types>
concept OneOf = (std::same_as<T, Types> || ...);

/// A class, so that the overloads see each other in any order.
struct Writer {
  static Json write(std::integral auto value) { return value; }

  static Json write(const std::string& text) { return text; }

  static Json write(std::floating_point auto value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
    return value;
  }

  static Json write(Named auto value) { return nameOf(value); }

  static Json write(const OneOf<Problem, AnyProblem> auto& problem) {
    return problemToJson(problem);
  }

  /// The slots of version 1 are always there. A host that knows no others can run every plan that
  /// does not use them.
  static Json write(const Operands<std::int64_t>& bytes) {
    Json json;
    for (const Slot slot : kOperandSlots) json[nameOf(slot)] = bytes[slot];
    for (const Slot slot : kDataSlots) {
      if (bytes[slot] != 0) json[nameOf(slot)] = bytes[slot];
    }
    return json;
  }

  static Json write(const Dim& dim) {
    if (!dim.varies) return dim.max;
    Json json;
    json["upTo"] = dim.max;
    json["multipleOf"] = dim.multipleOf;
    if (dim.fromBuffer) json["fromBuffer"] = true;
    return json;
  }

  static Json write(const std::ranges::range auto& values) {
    Json json = Json::array();
    for (const auto& value : values) json.push_back(write(value));
    return json;
  }

  /// Version 1 of a plan has no `part`.
  static Json write(const Dispatch& dispatch) {
    Json json = fieldsOf(dispatch);
    if (dispatch.part == 0) json.erase("part");
    return json;
  }

  static Json write(const Record auto& record) { return fieldsOf(record); }

  static Json fieldsOf(const Record auto& record) {
    Json json = Json::object();
    forEachField(record, [&](std::string_view name, const auto& field) { set(json, name, field); });
    if constexpr (requires { record.passed(); }) json["passed"] = record.passed();
    return json;
  }

  template <class T>
  static void set(Json& json, std::string_view name, const T& field) {
    json[name] = write(field);
  }

  template <class T>
  static void set(Json& json, std::string_view name, const std::optional<T>& field) {
    if (field) set(json, name, *field);
  }
};

}  // namespace

Json problemToJson(const AnyProblem& problem) {
  Json json = std::visit([](const auto& op) { return Writer::write(op); }, problem);
  json["op"] = kOpNames[problem.index()];
  return json;
}

// NOLINTBEGIN(readability-identifier-naming): nlohmann finds these by their names.
void to_json(Json& json, const DeviceCaps& caps) { json = Writer::write(caps); }
void to_json(Json& json, const Options& options) { json = Writer::write(options); }
void to_json(Json& json, const Failure& failure) { json = Writer::write(failure); }
void to_json(Json& json, const Shader& shader) { json = Writer::write(shader); }
void to_json(Json& json, const Verdict& verdict) { json = Writer::write(verdict); }
void to_json(Json& json, const TuningEntry& entry) { json = Writer::write(entry); }
void to_json(Json& json, const Calibration& calibration) { json = Writer::write(calibration); }
void to_json(Json& json, const Trial& trial) { json = Writer::write(trial); }
void to_json(Json& json, const Workload& workload) { json = Writer::write(workload); }
void to_json(Json& json, const ProbeRun& run) { json = Writer::write(run); }
void to_json(Json& json, const Ladder& ladder) { json = Writer::write(ladder); }
void to_json(Json& json, const Measurement& measurement) { json = Writer::write(measurement); }
void to_json(Json& json, const Tuned& tuned) { json = Writer::write(tuned); }
void to_json(Json& json, const Sweep& sweep) { json = Writer::write(sweep); }

void to_json(Json& json, const Verification& verification) { json = Writer::write(verification); }

void to_json(Json& json, const Plan& plan) {
  json = Writer::write(plan);
  constexpr int kVersionWithParts = 2;
  json["version"] = plan.partBytes.empty() ? Plan::kVersion : kVersionWithParts;
  if (plan.partBytes.empty()) json.erase("partBytes");
}
// NOLINTEND(readability-identifier-naming)

std::string toJson(const Plan& plan) { return Json(plan).dump(2); }

}  // namespace wgemm

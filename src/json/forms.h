// The JSON forms of the public types.
//
// Fields have their C++ names and enumerators the names beside them in the public headers. A
// problem has "op": "matmul", "conv2d" or "attention". A Dim is a number or {"upTo": n,
// "multipleOf": m}. Floats that JSON cannot spell are the strings "Infinity", "-Infinity" and
// "NaN".
//
// A field that is left out keeps its default. An unknown field or a wrong type throws `Error`.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "wgemm/measure.h"

namespace wgemm {

struct Ladder;
struct ProbeRun;
struct RandomOperand;
struct Workload;

inline constexpr int kMaxJsonDepth = 16;

/// Throws `Error`, naming `what`, if the text is not JSON.
nlohmann::json parseJson(std::string_view text, std::string_view what);
/// For files that anyone may have written: refuses deeper nesting before it allocates anything.
nlohmann::json parseShallowJson(std::string_view text, std::string_view what);

/// Checks the version first. Errors begin with `name`.
TuningTable tuningFromJson(const nlohmann::json& json, std::string_view name);

std::vector<Failure> failuresFromJson(const nlohmann::json& json);
AnyProblem problemFromJson(const nlohmann::json& json);
nlohmann::json problemToJson(const AnyProblem& problem);

// NOLINTBEGIN(readability-identifier-naming): nlohmann finds these by their names.
void from_json(const nlohmann::json& json, DeviceCaps& caps);
void from_json(const nlohmann::json& json, Options& options);
void from_json(const nlohmann::json& json, QuantizeOptions& options);
void from_json(const nlohmann::json& json, Operands<Placement>& sizes);
void from_json(const nlohmann::json& json, TuneOptions& options);
void from_json(const nlohmann::json& json, SweepOptions& options);
void from_json(const nlohmann::json& json, Trial& trial);
void from_json(const nlohmann::json& json, RandomOperand& operand);

void to_json(nlohmann::json& json, const DeviceCaps& caps);
void to_json(nlohmann::json& json, const Options& options);
void to_json(nlohmann::json& json, const Failure& failure);
void to_json(nlohmann::json& json, const Shader& shader);
void to_json(nlohmann::json& json, const Verdict& verdict);
void to_json(nlohmann::json& json, const Verification& verification);
void to_json(nlohmann::json& json, const Plan& plan);
void to_json(nlohmann::json& json, const TuningEntry& entry);
void to_json(nlohmann::json& json, const Calibration& calibration);
void to_json(nlohmann::json& json, const Trial& trial);
void to_json(nlohmann::json& json, const Workload& workload);
void to_json(nlohmann::json& json, const ProbeRun& run);
void to_json(nlohmann::json& json, const Ladder& ladder);
void to_json(nlohmann::json& json, const Measurement& measurement);
void to_json(nlohmann::json& json, const Tuned& tuned);
void to_json(nlohmann::json& json, const Sweep& sweep);
// NOLINTEND(readability-identifier-naming)

}  // namespace wgemm

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "json/tuning_fields.h"
#include "support/names.h"
#include "table/key.h"

namespace wgemm {
namespace {

using Json = nlohmann::json;

/// A JSON value, and the path to it for messages.
class Reader {
 public:
  Reader(const Json& json, std::string path) : json_(json), path_(std::move(path)) {}

  void read(bool& value) const {
    if (!json_.is_boolean()) refuse("true or false");
    value = json_.get<bool>();
  }

  void read(std::int64_t& value) const {
    value = integer(std::numeric_limits<std::int64_t>::max());
  }

  void read(int& value) const {
    value = static_cast<int>(integer(std::numeric_limits<int>::max()));
  }

  template <std::floating_point T>
  void read(T& value) const {
    using Float = std::numeric_limits<T>;
    if (json_.is_number()) {
      value = static_cast<T>(json_.get<double>());
    } else if (is("Infinity")) {
      value = Float::infinity();
    } else if (is("-Infinity")) {
      value = -Float::infinity();
    } else if (is("NaN")) {
      value = Float::quiet_NaN();
    } else {
      refuse("a number");
    }
  }

  void read(std::string& value) const { value = text(); }

  void read(Dim& dim) const {
    if (json_.is_number()) {
      read(dim.max);
      return;
    }
    if (!json_.contains("upTo")) refuse("a whole number or {upTo, multipleOf}");
    allowOnly({"upTo", "multipleOf", "fromBuffer"});
    dim.varies = true;
    readField("upTo", dim.max);
    readField("multipleOf", dim.multipleOf);
    readField("fromBuffer", dim.fromBuffer);
  }

  template <Named Enum>
  void read(Enum& value) const {
    value = parseName<Enum>(path_, text());
  }

  template <class T>
  void read(std::optional<T>& value) const {
    if (!json_.is_null()) read(value.emplace());
  }

  template <class T>
  void read(std::vector<T>& values) const {
    if (!json_.is_array()) refuse("an array");
    if constexpr (std::is_default_constructible_v<T>) {
      values.resize(json_.size());
    } else {
      values.assign(json_.size(), T(0));
    }
    readItems(values);
  }

  template <std::size_t kSize>
  void read(std::array<std::int64_t, kSize>& values) const {
    if (!json_.is_array() || json_.size() != kSize) refuse(fmt::format("an array of {}", kSize));
    readItems(values);
  }

  /// `names` are further fields, which the caller reads.
  template <Record T>
  void read(T& record, std::vector<std::string_view> names = {}) const {
    forEachField(record, [&](std::string_view name, const auto&) { names.push_back(name); });
    allowOnly(names);
    forEachField(record, [&](std::string_view name, auto& field) { readField(name, field); });
  }

  void read(AnyProblem& problem) const {
    if (!json_.is_object()) refuse("an object");
    std::string op;
    readField("op", op);
    if (op == kOpNames[0]) {
      read(problem.emplace<Matmul>(), {"op"});
    } else if (op == kOpNames[1]) {
      read(problem.emplace<Conv2d>(), {"op"});
    } else if (op == kOpNames[2]) {
      read(problem.emplace<Attention>(), {"op"});
    } else if (op == kOpNames[3]) {
      read(problem.emplace<Conv1d>(), {"op"});
    } else if (op == kOpNames[4]) {
      read(problem.emplace<ConvTranspose>(), {"op"});
    } else {
      failInvalid("{}.op is \"{}\"; expected one of {}", path_, op, fmt::join(kOpNames, ", "));
    }
  }

 private:
  template <class T>
  void readField(std::string_view name, T& field) const {
    if (const std::optional<Reader> reader = member(name)) reader->read(field);
  }

  template <class Items>
  void readItems(Items& items) const {
    for (std::size_t i = 0; i < items.size(); ++i) {
      Reader(json_[i], fmt::format("{}[{}]", path_, i)).read(items[i]);
    }
  }

  [[nodiscard]] std::optional<Reader> member(std::string_view name) const {
    const auto found = json_.find(name);
    if (found == json_.end()) return std::nullopt;
    return Reader(*found, fmt::format("{}.{}", path_, name));
  }

  void allowOnly(const std::vector<std::string_view>& names) const {
    if (!json_.is_object()) refuse("an object");
    for (const auto& [name, value] : json_.get_ref<const Json::object_t&>()) {
      if (std::ranges::find(names, name) == names.end()) {
        failInvalid("{} has no field \"{}\"; expected one of {}", path_, name,
                    fmt::join(names, ", "));
      }
    }
  }

  [[nodiscard]] std::int64_t integer(std::int64_t max) const {
    if (!json_.is_number_integer()) refuse("a whole number");
    const bool fits = json_.is_number_unsigned()
                          ? json_.get<std::uint64_t>() <= static_cast<std::uint64_t>(max)
                          : json_.get<std::int64_t>() >= -max && json_.get<std::int64_t>() <= max;
    if (!fits) refuse(fmt::format("a magnitude of at most {}", max));
    return json_.get<std::int64_t>();
  }

  [[nodiscard]] const std::string& text() const {
    if (!json_.is_string()) refuse("a string");
    return json_.get_ref<const std::string&>();
  }

  [[nodiscard]] bool is(std::string_view word) const { return json_.is_string() && text() == word; }

  /// Arrays and objects are not printed, as they may be of any size and depth.
  [[noreturn]] void refuse(std::string_view expected) const {
    const std::string value = json_.is_array() ? fmt::format("an array of {}", json_.size())
                              : json_.is_object()
                                  ? "an object"
                                  : json_.dump(-1, ' ', false, Json::error_handler_t::replace);
    failInvalid("{} is {:.60}; expected {}", path_, value, expected);
  }

  const Json& json_;
  std::string path_;
};

}  // namespace

Json parseJson(std::string_view text, std::string_view what) {
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // The message begins with the exception's id in brackets, which tells a user nothing.
    const std::string_view message = error.what();
    failInvalid("{} is not valid JSON: {}", what, message.substr(message.find(' ') + 1));
  }
}

Json parseShallowJson(std::string_view text, std::string_view what) {
  int depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      inString = !inString;
    } else if (inString) {
      if (letter == '\\') ++i;
    } else if (letter == '[' || letter == '{') {
      if (++depth > kMaxJsonDepth)
        failInvalid("{} nests over {} levels deep, which is the limit", what, kMaxJsonDepth);
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return parseJson(text, what);
}

TuningTable tuningFromJson(const Json& json, std::string_view name) {
  const auto version = json.find("version");
  if (version == json.end() || !json.contains("entries")) {
    failInvalid("{} is no tuning table: expected an object with entries and an integer version",
                name);
  }
  std::int64_t number = 0;
  Reader(*version, fmt::format("{}: table.version", name)).read(number);
  if (number != TuningTable::kVersion) {
    failInvalid("{} has version {}; this wgemm reads version {}", name, number,
                TuningTable::kVersion);
  }
  TuningTable table;
  Reader(json, fmt::format("{}: table", name)).read(table, {"version"});
  for (std::size_t i = 0; i < table.calibrations.size(); ++i) {
    const std::string flaw = flawOf(table.calibrations[i]);
    if (!flaw.empty()) failInvalid("{}: table.calibrations[{}].{}", name, i, flaw);
  }
  return table;
}

std::vector<Failure> failuresFromJson(const Json& json) {
  std::vector<Failure> failures;
  Reader(json, "failures").read(failures);
  return failures;
}

AnyProblem problemFromJson(const Json& json) {
  AnyProblem problem;
  Reader(json, "problem").read(problem);
  return problem;
}

// NOLINTBEGIN(readability-identifier-naming): nlohmann finds these by their names.
void from_json(const Json& json, DeviceCaps& caps) { Reader(json, "caps").read(caps); }
void from_json(const Json& json, Options& options) { Reader(json, "options").read(options); }
void from_json(const Json& json, QuantizeOptions& options) {
  Reader(json, "options").read(options);
}
void from_json(const Json& json, Operands<Placement>& sizes) { Reader(json, "sizes").read(sizes); }
void from_json(const Json& json, RandomOperand& operand) { Reader(json, "operand").read(operand); }
void from_json(const Json& json, TuneOptions& options) { Reader(json, "options").read(options); }
void from_json(const Json& json, SweepOptions& options) { Reader(json, "options").read(options); }
void from_json(const Json& json, Trial& trial) { Reader(json, "trial").read(trial); }
// NOLINTEND(readability-identifier-naming)

}  // namespace wgemm

// Holds the lists of names and fields to the enums and structs that they describe.
// js/test/lists.test.ts holds TypeScript to those lists in turn.
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "json/tuning_fields.h"
#include "problem/declaration.h"
#include "support/names.h"
#include "support/text.h"

namespace wgemm {
namespace {

/// Converts to any type, so that it can initialize any member of an aggregate.
struct AnyMember {
  template <class T>
  operator T() const {
    std::abort();
  }
  /// Its constructor from anything would otherwise tie with the conversion above.
  operator AnyProblem() const { std::abort(); }
};

/// The most initializers that the aggregate takes.
template <class T, class... Members>
constexpr std::size_t memberCount() {
  if constexpr (requires { T{Members{}..., AnyMember{}}; }) {
    return memberCount<T, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

/// How many members have no JSON form on purpose.
template <class T>
constexpr std::size_t kUnlisted = 0;
template <>
constexpr std::size_t kUnlisted<TuneOptions> = 2;  // The callback and the flag that cancels.
template <>
constexpr std::size_t kUnlisted<SweepOptions> = 2;  // The same two.
template <>
constexpr std::size_t kUnlisted<Placement> = 7;  // JSON has only the shape and the strides.
template <class T>
constexpr std::size_t kUnlisted<Operands<T>> = 2;  // `parameters` and `length` have no sizes.
template <>
constexpr std::size_t kUnlisted<Stage> = 1;  // Version 1 of a plan has no `isLong`.
template <>
constexpr std::size_t kUnlisted<Options> = 2;  // The planner reads neither `lazy` nor `label`.

/// Checks `T`, and every struct that it holds.
template <class T>
void expectFieldsListed() {
  if constexpr (Record<T>) {
    T record{};
    std::vector<std::string_view> names;
    forEachField(record, [&]<class Field>(std::string_view name, Field& /*field*/) {
      EXPECT_THAT(names, testing::Not(testing::Contains(name)));
      names.push_back(name);
      expectFieldsListed<Field>();
    });
    EXPECT_EQ(names.size() + kUnlisted<T>, memberCount<T>())
        << fmt::format("The struct has a member besides {}", fmt::join(names, ", "));
  } else if constexpr (requires { typename T::value_type; }) {
    expectFieldsListed<typename T::value_type>();
  }
}

template <class... T>
void expectFieldsListedOf(std::type_identity<std::variant<T...>> /*types*/) {
  (expectFieldsListed<T>(), ...);
}

TEST(Lists, JsonHasEveryMemberOfEachStruct) {
  expectFieldsListedOf(std::type_identity<AnyProblem::variant>());
  expectFieldsListedOf(
      std::type_identity<
          std::variant<DeviceCaps, Options, Failure, Verdict, Plan, QuantizeOptions, TuningTable,
                       TuneOptions, Tuned, SweepOptions, Sweep, Measurement, Workload, Ladder>>());
  EXPECT_EQ(kOpNames.size(), std::variant_size_v<AnyProblem::variant>);
}

/// The enumerator's identifier, or nothing if the value has none. GCC and Clang end the signature
/// with "wgemm::Layout::nchw]" or with "(wgemm::Layout)2]".
template <auto kValue>
auto identifierOf() {
  std::string_view text = __PRETTY_FUNCTION__;
  text.remove_prefix(text.find_last_of(":)"));
  return text.starts_with(')') ? std::string() : std::string(text.substr(1, text.size() - 2));
}

template <class Enum, int kIndex = 0>
std::vector<std::string> enumerators() {
  std::vector<std::string> identifiers;
  if constexpr (kIndex <= namesOf(Enum{}).size()) {
    identifiers = enumerators<Enum, kIndex + 1>();
    const std::string identifier = identifierOf<static_cast<Enum>(kIndex)>();
    if (!identifier.empty()) identifiers.insert(identifiers.begin(), lowerCase(identifier));
  }
  return identifiers;
}

/// A name is its enumerator's identifier, but for hyphens and letter case.
template <class... Enum>
void expectNamesInOrder() {
  const auto bare = [](Names names) {
    std::vector<std::string> result;
    for (const std::string_view name : names) std::erase(result.emplace_back(lowerCase(name)), '-');
    return result;
  };
  ([&] { EXPECT_EQ(enumerators<Enum>(), bare(namesOf(Enum{}))); }(), ...);
}

TEST(Lists, EachEnumeratorHasItsName) {
  expectNamesInOrder<ErrorCode, DType, Activation, Layout, FilterLayout, Padding, Slot, BlockFormat,
                     Gating>();
  // These are spelled as in WebGPU, which refuses a binding of the wrong type.
  EXPECT_EQ(enumerators<Access>().size(), kAccessNames.size());
}

TEST(Lists, OperandsHasOneMemberForEachSlot) {
  EXPECT_EQ(memberCount<Operands<int>>(), kSlotNames.size());
  Operands<int> operands;
  for (std::size_t index = 1; index < kSlotNames.size(); ++index) {
    EXPECT_LT(&operands[static_cast<Slot>(index - 1)], &operands[static_cast<Slot>(index)])
        << kSlotNames[index];
  }
}

TEST(Lists, ThePlannerChecksEverySlotThatHoldsATensor) {
  std::vector<Slot> slots(kDataSlots.begin(), kDataSlots.end());
  slots.insert(slots.end(), {Slot::scratch, Slot::parameters});
  for (std::size_t index = 0; index < kSlotNames.size(); ++index) {
    EXPECT_EQ(std::ranges::count(slots, static_cast<Slot>(index)), 1) << kSlotNames[index];
  }
}

TEST(Lists, EachActivationHasOneShader) {
  std::vector<std::string> files;
  for (const auto& file : std::filesystem::directory_iterator("shaders/activation")) {
    files.push_back(file.path().stem().string());
  }
  EXPECT_THAT(files, testing::UnorderedElementsAreArray(kActivationNames));
}

}  // namespace
}  // namespace wgemm

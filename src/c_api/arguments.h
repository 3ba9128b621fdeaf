// Reads the C API's arguments into the C++ API's. These functions refuse only what C++'s types rule
// out, such as a null pointer or an unknown enumerator. All else is the planner's to judge.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/fail.h"
#include "wgemm/runtime.h"
#include "wgemm/wgemm_c.h"

namespace wgemm::c {

/// The path to an argument, for messages. It is spelt out only on failure, as `resize` is hot.
struct Path {
  [[nodiscard]] Path operator/(std::string_view field) const { return {field, this}; }
  [[nodiscard]] Path operator[](std::size_t i) const { return {{}, this, i}; }
  [[nodiscard]] std::string text() const;

  std::string_view name;
  const Path* parent = nullptr;
  std::size_t index = 0;  ///< Counts where there is no name.
};

/// Each struct has had one size so far. When one grows, accept its earlier sizes too, and give the
/// fields that they lack their defaults. A field that only fills padding would not change the size.
void checkStructSize(std::size_t given, std::size_t expected, const Path& path);

template <class Struct>
Struct& required(Struct* pointer, const Path& path) {
  if (pointer == nullptr) failInvalid("{} is null; expected a pointer to a struct", path.text());
  checkStructSize(pointer->structSize, sizeof(Struct), path);
  return *pointer;
}

/// `most` spares a count that was never set from being followed out of the list.
template <class Item>
std::span<const Item> listOf(std::size_t count, const Item* items, std::size_t most,
                             const Path& path) {
  if (count > most) failInvalid("{} has {} items; expected at most {}", path.text(), count, most);
  if (count > 0 && items == nullptr)
    failInvalid("{} is null, but its count is {}", path.text(), count);
  return {items, count};
}

/// C's enumerators are C++'s plus one, as 0 stands for none.
template <class CEnum>
constexpr CEnum toC(auto value) {
  return static_cast<CEnum>(static_cast<int>(value) + 1);
}

template <class Enum>
std::optional<Enum> fromC(std::uint32_t value, std::size_t count, const Path& path) {
  if (value > count) {
    failInvalid("{} is {}; expected one of its enumerators, up to {}", path.text(), value, count);
  }
  if (value == 0) return std::nullopt;
  return static_cast<Enum>(value - 1);
}

inline std::string textOf(const char* text) { return text != nullptr ? text : ""; }

std::optional<DType> dtypeOf(WGEMMDType dtype, const Path& path);
Shape shapeOf(const WGEMMShape& shape, const Path& path);
WGEMMShape toC(const Shape& shape);

/// A one-call run takes its tensors from the operands, so there the problem may lack them.
enum class Tensors : std::uint8_t { required, optional };
AnyProblem problemOf(const WGEMMProblem* problem, Tensors tensors = Tensors::required);
Options optionsOf(const WGEMMOptions* options);

BufferView viewOf(const WGEMMOperand& operand, const Path& path);
Operands<BufferView> viewsOf(std::size_t count, const WGEMMOperand* operands);
Operands<Placement> sizesOf(const WGEMMSizes& sizes, const Path& path);
Operands<HostTensor> hostTensorsOf(std::size_t count, const WGEMMHostOperand* operands);

}  // namespace wgemm::c

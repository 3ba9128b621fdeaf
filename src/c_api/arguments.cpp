#include "c_api/arguments.h"

#include <algorithm>
#include <bitset>

#include "c_api/handles.h"
#include "problem/declaration.h"
#include "support/names.h"

namespace wgemm::c {
namespace {

static_assert(WGEMM_MAX_RANK == kMaxRank);
static_assert(WGEMMDType_I8 == kDTypeNames.size());
static_assert(WGEMMSlot_Residual == kSlotNames.size());

/// Far above any real use.
constexpr std::size_t kLongestList = 1 << 20;

/// Puts each item of a list in the slot that it names.
template <class T, class Item>
Operands<T> bySlot(std::size_t count, const Item* items, const Path& path, const auto& read) {
  Operands<T> operands;
  std::bitset<kSlotNames.size()> seen;
  const std::span<const Item> list = listOf(count, items, kSlotNames.size(), path);
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Path at = path[i];
    const Item& item = required(&list[i], at);
    const auto slot = fromC<Slot>(item.slot, kSlotNames.size(), at / "slot");
    if (!slot || slot == Slot::parameters) {
      failInvalid("{}.slot is {}; expected the WGEMMSlot of an operand", at.text(),
                  static_cast<int>(item.slot));
    }
    const auto index = static_cast<std::size_t>(*slot);
    if (seen[index]) failInvalid("{} is a second {}; expected one", at.text(), nameOf(*slot));
    seen[index] = true;
    operands[*slot] = read(item, at);
  }
  return operands;
}

}  // namespace

std::string Path::text() const {
  if (parent == nullptr) return std::string(name);
  if (name.empty()) return fmt::format("{}[{}]", parent->text(), index);
  return fmt::format("{}.{}", parent->text(), name);
}

void checkStructSize(std::size_t given, std::size_t expected, const Path& path) {
  if (given == expected) return;
  failInvalid("{}.structSize is {}; expected {}, from the struct's _INIT macro in wgemm {}",
              path.text(), given, expected, wgemmGetVersion());
}

std::optional<DType> dtypeOf(WGEMMDType dtype, const Path& path) {
  return fromC<DType>(dtype, kDTypeNames.size(), path);
}

Shape shapeOf(const WGEMMShape& shape, const Path& path) {
  const auto values = listOf(shape.count, shape.values, kMaxRank, path);
  return {values.begin(), values.end()};
}

WGEMMShape toC(const Shape& shape) {
  WGEMMShape result{shape.size(), {}};
  std::ranges::copy(listOf(shape.size(), shape.data(), kMaxRank, {"the shape"}), result.values);
  return result;
}

Options optionsOf(const WGEMMOptions* options) {
  if (options == nullptr) return {};
  const Path path{"options"}, ofSizes = path / "typicalSizes";
  const WGEMMOptions& given = required(options, path);
  Options result{.kernel = textOf(given.kernel),
                 .maxDispatchFlops = given.maxDispatchFlops,
                 .shippedTuning = given.shippedTuning != 0,
                 .maxShaders = given.maxShaders,
                 .lazy = given.lazy != 0,
                 .label = textOf(given.label)};
  const auto sizes = listOf(given.typicalSizeCount, given.typicalSizes, kLongestList, ofSizes);
  for (std::size_t i = 0; i < sizes.size(); ++i)
    result.typicalSizes.push_back(sizesOf(sizes[i], ofSizes[i]));
  return result;
}

BufferView viewOf(const WGEMMOperand& operand, const Path& path) {
  BufferView view{.buffer = operand.buffer};
  if (operand.packedWeights != nullptr) {
    if (operand.slot != WGEMMSlot_B)
      failInvalid("{} has packedWeights; expected them only in b", path.text());
    if (operand.buffer != nullptr)
      failInvalid("{} has a buffer and packedWeights; expected one of them", path.text());
    view = valueOf(operand.packedWeights, "packedWeights");
  }
  view.offset = operand.offset;
  view.size = operand.size;
  view.shape = shapeOf(operand.shape, path / "shape");
  view.strides = shapeOf(operand.strides, path / "strides");
  for (const auto& part : listOf(operand.partCount, operand.parts, kLongestList, path / "parts"))
    view.parts.push_back({part.buffer, part.offset, part.size});
  return view;
}

Operands<BufferView> viewsOf(std::size_t count, const WGEMMOperand* operands) {
  return bySlot<BufferView>(count, operands, {"operands"}, viewOf);
}

Operands<Placement> sizesOf(const WGEMMSizes& sizes, const Path& path) {
  const auto read = [](const WGEMMSize& size, const Path& at) {
    return Placement{.shape = shapeOf(size.shape, at / "shape"),
                     .strides = shapeOf(size.strides, at / "strides")};
  };
  return bySlot<Placement>(sizes.count, sizes.values, path, read);
}

Operands<HostTensor> hostTensorsOf(std::size_t count, const WGEMMHostOperand* operands) {
  const auto read = [](const WGEMMHostOperand& operand, const Path& at) {
    const auto* data = static_cast<const std::byte*>(operand.data);
    return HostTensor(dtypeOf(operand.dtype, at / "dtype").value_or(DType::f32),
                      listOf(operand.byteCount, data, PTRDIFF_MAX, at / "data"),
                      shapeOf(operand.shape, at / "shape"));
  };
  return bySlot<HostTensor>(count, operands, {"operands"}, read);
}

}  // namespace wgemm::c

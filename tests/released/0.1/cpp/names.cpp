// Enumerators, their names, and the ways to index and visit. Each list may grow at its end.
#include <initializer_list>
#include <string_view>
#include <utility>
#include <variant>

#include "check.h"

namespace client {
namespace {

using namespace wgemm;

template <class Enum, class Names>
bool beginsWith(const Names& names, std::initializer_list<std::pair<Enum, std::string_view>> all) {
  std::size_t index = 0;
  for (const auto& [value, name] : all) {
    if (static_cast<std::size_t>(value) != index || names.at(index) != name) return false;
    ++index;
  }
  return true;
}

void checkEnumerators() {
  CHECK(beginsWith<DType>(kDTypeNames,
                          {{DType::f32, "f32"}, {DType::f16, "f16"}, {DType::u8, "u8"}}));
  CHECK(beginsWith<Activation>(kActivationNames, {{Activation::none, "none"},
                                                  {Activation::relu, "relu"},
                                                  {Activation::leakyRelu, "leaky-relu"},
                                                  {Activation::clip, "clip"},
                                                  {Activation::sigmoid, "sigmoid"},
                                                  {Activation::tanh, "tanh"},
                                                  {Activation::gelu, "gelu"},
                                                  {Activation::geluTanh, "gelu-tanh"},
                                                  {Activation::silu, "silu"},
                                                  {Activation::hardSwish, "hard-swish"}}));
  CHECK(beginsWith<Layout>(kLayoutNames, {{Layout::nchw, "nchw"}, {Layout::nhwc, "nhwc"}}));
  CHECK(beginsWith<FilterLayout>(
      kFilterLayoutNames,
      {{FilterLayout::oihw, "oihw"}, {FilterLayout::ohwi, "ohwi"}, {FilterLayout::hwio, "hwio"}}));
  CHECK(beginsWith<Padding>(kPaddingNames, {{Padding::given, "given"},
                                            {Padding::valid, "valid"},
                                            {Padding::sameUpper, "same-upper"},
                                            {Padding::sameLower, "same-lower"}}));
  CHECK(beginsWith<Slot>(kSlotNames, {{Slot::a, "a"},
                                      {Slot::b, "b"},
                                      {Slot::scales, "scales"},
                                      {Slot::zeroPoints, "zeroPoints"},
                                      {Slot::bias, "bias"},
                                      {Slot::addend, "addend"},
                                      {Slot::out, "out"},
                                      {Slot::scratch, "scratch"},
                                      {Slot::parameters, "parameters"}}));
  CHECK(beginsWith<Access>(kAccessNames, {{Access::uniform, "uniform"},
                                          {Access::read, "read-only-storage"},
                                          {Access::readWrite, "storage"}}));
  CHECK(beginsWith<ErrorCode>(kErrorCodeNames, {{ErrorCode::invalidArgument, "invalid-argument"},
                                                {ErrorCode::notApplicable, "not-applicable"},
                                                {ErrorCode::limitExceeded, "limit-exceeded"},
                                                {ErrorCode::compileFailed, "compile-failed"},
                                                {ErrorCode::outOfMemory, "out-of-memory"},
                                                {ErrorCode::deviceLost, "device-lost"},
                                                {ErrorCode::noAdapter, "no-adapter"},
                                                {ErrorCode::internal, "internal"}}));

  static_assert(bytesOf(DType::f32) == 4 && bytesOf(DType::f16) == 2 && bytesOf(DType::u8) == 1);
  static_assert(Plan::kVersion >= 1 && TuningTable::kVersion >= 1);
}

void checkDims() {
  constexpr Dim fixed = 5;
  static_assert(fixed.max == 5 && !fixed.varies && fixed.multipleOf == 1);
  constexpr Dim varying = upTo(64, 8);
  static_assert(varying.max == 64 && varying.varies && varying.multipleOf == 8);
  static_assert(upTo(5) == upTo(5, 1) && upTo(5) != fixed);
}

void checkOperands() {
  Operands<int> operands{1, 2, 3, 4, 5, 6, 7, 8, 9};
  CHECK(operands.a == 1 && operands.b == 2 && operands.scales == 3 && operands.zeroPoints == 4);
  CHECK(operands.bias == 5 && operands.addend == 6 && operands.out == 7 && operands.scratch == 8);
  CHECK(operands.parameters == 9);
  for (int i = 0; i < 9; ++i) CHECK(std::as_const(operands)[static_cast<Slot>(i)] == i + 1);
  for (std::size_t i = 0; i < 8; ++i) CHECK(kOperandSlots.at(i) == static_cast<Slot>(i));

  for (const Slot slot : kOperandSlots) operands[slot] = -1;
  CHECK(operands.a == -1 && operands.scratch == -1 && operands.parameters == 9);
}

/// It has no catch-all, so another alternative in `Problem` would not compile.
struct OpName {
  std::string_view operator()(const Matmul& /*matmul*/) const { return "matmul"; }
  std::string_view operator()(const Conv2d& /*conv*/) const { return "conv2d"; }
};

void checkVisitors() {
  const Problem matmul = Matmul{.a = {.shape = {2, 3}}};
  Problem conv = Conv2d{.a = {.shape = {1, 2, 3, 4}}};
  CHECK(std::visit(OpName{}, matmul) == "matmul" && std::visit(OpName{}, conv) == "conv2d");
  CHECK(matmul.index() == 0 && conv.index() == 1);

  const auto rankOfA = [](const auto& op) { return op.a.shape.size(); };
  CHECK(std::visit(rankOfA, matmul) == 2 && std::visit(rankOfA, conv) == 4);

  std::visit(
      [](auto& op) {
        op.b.dtype = DType::f16;
        op.constantB = true;
        op.epilogue.alpha = 2;
        op.out.dtype = DType::f16;
        op.precision.f16Sums = true;
      },
      conv);
  CHECK(std::get<Conv2d>(conv).constantB && std::get_if<Matmul>(&conv) == nullptr);
}

}  // namespace

void checkNames() {
  checkEnumerators();
  checkDims();
  checkOperands();
  checkVisitors();
}

}  // namespace client
